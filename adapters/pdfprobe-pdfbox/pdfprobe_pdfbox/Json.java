import java.util.HashMap;
import java.util.Map;

/** The subset of JSON that the protocol needs. The JDK has no JSON library. */
final class Json {
  private final String source;
  private int index;

  private Json(String source) {
    this.source = source;
  }

  /** Parses an object of strings, integers, nulls and such objects, as Python writes it. */
  static Map<?, ?> parseObject(String source) {
    return (Map<?, ?>) new Json(source).readValue();
  }

  /** Returns {@code text} as an ASCII string literal. */
  static String quoteString(String text) {
    var literal = new StringBuilder("\"");
    for (char character : text.toCharArray()) {
      if (character < ' ' || character > '~' || character == '"' || character == '\\') {
        literal.append("\\u").append(Integer.toHexString(0x10000 | character), 1, 5);
      } else {
        literal.append(character);
      }
    }
    return literal.append('"').toString();
  }

  private Object readValue() {
    skipSeparators();
    int start = index++;
    if (source.charAt(start) == '"') {
      return readString();
    }
    if (source.charAt(start) == '{') {
      var entries = new HashMap<Object, Object>();
      for (skipSeparators(); source.charAt(index) != '}'; skipSeparators()) {
        entries.put(readValue(), readValue());
      }
      index++;
      return entries;
    }
    while (Character.isLetterOrDigit(source.charAt(index))) {
      index++;
    }
    String token = source.substring(start, index);
    return token.equals("null") ? null : Long.valueOf(token);
  }

  private String readString() {
    var text = new StringBuilder();
    for (char character; (character = source.charAt(index++)) != '"'; ) {
      text.append(character == '\\' ? readEscape() : character);
    }
    return text.toString();
  }

  private char readEscape() {
    char code = source.charAt(index++);
    if (code == 'u') {
      index += 4;
      return (char) Integer.parseInt(source, index - 4, index, 16);
    }
    int controlIndex = "bfnrt".indexOf(code);
    return controlIndex < 0 ? code : "\b\f\n\r\t".charAt(controlIndex);
  }

  private void skipSeparators() {
    while (" ,:".indexOf(source.charAt(index)) >= 0) {
      index++;
    }
  }
}
