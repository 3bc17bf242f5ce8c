import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeSet;
import org.apache.pdfbox.cos.COSArray;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.cos.COSBoolean;
import org.apache.pdfbox.cos.COSDictionary;
import org.apache.pdfbox.cos.COSFloat;
import org.apache.pdfbox.cos.COSInteger;
import org.apache.pdfbox.cos.COSName;
import org.apache.pdfbox.cos.COSObject;
import org.apache.pdfbox.cos.COSStream;
import org.apache.pdfbox.cos.COSString;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.PDPage;

/** Encodes a document's objects as JSON, in the format that objects.py describes and reads. */
final class ObjectTable {
  private final List<COSBase> containers = new ArrayList<>();
  private final Map<COSBase, Integer> indexByContainer = new IdentityHashMap<>();
  private final Set<Integer> indirectIndices = new TreeSet<>();
  private final Set<Integer> streamIndices = new TreeSet<>();
  private final Set<COSStream> attachments = new HashSet<>();

  /** Returns the table of {@code document}, with the data of embedded files if requested. */
  String encodeDocument(PDDocument document, boolean includesAttachments) throws IOException {
    String trailer = encodeNode(document.getDocument().getTrailer());
    var pages = new StringJoiner(",", "[", "]");
    for (PDPage page : document.getPages()) {
      pages.add(encodeNode(page.getCOSObject()));
    }
    var values = new StringJoiner(",", "[", "]");
    // Encoding a container appends the containers that it refers to.
    for (int index = 0; index < containers.size(); index++) {
      values.add(encodeContainer(containers.get(index)));
    }
    return String.format(
        "{\"trailer\":%s,\"pages\":%s,\"containers\":%s,\"indirect\":%s,\"streams\":%s,\"data\":%s}",
        trailer,
        pages,
        values,
        indirectIndices,
        streamIndices,
        includesAttachments ? encodeAttachments() : "{}");
  }

  private String encodeContainer(COSBase container) {
    if (container instanceof COSArray array) {
      var items = new StringJoiner(",", "[", "]");
      array.forEach(item -> items.add(encodeNode(item)));
      return items.toString();
    }
    var dictionary = (COSDictionary) container;
    var entries = new StringJoiner(",", "{", "}");
    for (var entry : dictionary.entrySet()) {
      entries.add(Json.quoteString(entry.getKey().getName()) + ":" + encodeNode(entry.getValue()));
    }
    if (dictionary.getDictionaryObject(COSName.EF) instanceof COSDictionary files) {
      for (COSName key : files.keySet()) {
        if (files.getDictionaryObject(key) instanceof COSStream stream) {
          attachments.add(stream);
        }
      }
    }
    return entries.toString();
  }

  private String encodeNode(COSBase node) {
    COSBase value = node instanceof COSObject reference ? reference.getObject() : node;
    if (!(value instanceof COSDictionary || value instanceof COSArray)) {
      return encodeScalar(value);
    }
    int index = indexByContainer.computeIfAbsent(value, key -> containers.size());
    if (index == containers.size()) {
      containers.add(value);
    }
    if (node instanceof COSObject) {
      indirectIndices.add(index);
    }
    if (value instanceof COSStream) {
      streamIndices.add(index);
    }
    return "[" + index + "]";
  }

  private static String encodeScalar(COSBase value) {
    if (value instanceof COSString string) {
      return "{\"text\":" + Json.quoteString(string.getString()) + "}";
    }
    if (value instanceof COSName name) {
      return Json.quoteString(name.getName());
    }
    if (value instanceof COSInteger integer) {
      return String.valueOf(integer.longValue());
    }
    if (value instanceof COSFloat real) {
      return String.valueOf(real.floatValue());
    }
    return value instanceof COSBoolean flag ? String.valueOf(flag.getValue()) : "null";
  }

  private String encodeAttachments() throws IOException {
    var entries = new StringJoiner(",", "{", "}");
    for (COSStream stream : attachments) {
      try (var input = stream.createInputStream()) {
        String data = Base64.getEncoder().encodeToString(input.readAllBytes());
        entries.add("\"" + indexByContainer.get(stream) + "\":\"" + data + "\"");
      }
    }
    return entries.toString();
  }
}
