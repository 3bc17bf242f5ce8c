import static java.nio.charset.StandardCharsets.US_ASCII;

import java.awt.image.BufferedImage;
import java.awt.image.DataBufferInt;
import java.io.BufferedOutputStream;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.apache.pdfbox.contentstream.operator.Operator;
import org.apache.pdfbox.cos.COSBase;
import org.apache.pdfbox.filter.MissingImageReaderException;
import org.apache.pdfbox.pdmodel.PDDocument;
import org.apache.pdfbox.pdmodel.encryption.InvalidPasswordException;
import org.apache.pdfbox.rendering.ImageType;
import org.apache.pdfbox.rendering.PDFRenderer;
import org.apache.pdfbox.rendering.PageDrawer;
import org.apache.pdfbox.rendering.PageDrawerParameters;
import org.apache.pdfbox.text.PDFTextStripper;
import org.apache.pdfbox.util.Version;

/** PDFBox 2 as a resident JSON Lines program for pdfprobe. */
public final class Engine {
  private static final int RGB_BYTES = 3;
  private static final OutputStream STDOUT =
      new BufferedOutputStream(new FileOutputStream(FileDescriptor.out));
  // Its messages are about the font cache, not the document. A logger needs a strong reference.
  private static final Logger FONT_CACHE_LOGGER =
      Logger.getLogger("org.apache.pdfbox.pdmodel.font.FileSystemFontProvider");

  public static void main(String[] arguments) throws IOException {
    System.setOut(System.err); // Only the protocol may write to stdout.
    FONT_CACHE_LOGGER.setLevel(Level.OFF);
    sendLine(
        "{\"name\":\"pdfbox\",\"version\":"
            + Json.quoteString(String.valueOf(Version.getVersion()))
            + ",\"domains\":[\"parser\",\"renderer\",\"text\",\"save\"],\"resident\":true}");
    var stdin = new BufferedReader(new InputStreamReader(System.in, US_ASCII));
    for (String line; (line = stdin.readLine()) != null; ) {
      try {
        answerRequest(Json.parseObject(line));
        sendReply("done", "true");
      } catch (InvalidPasswordException error) {
        sendReply("locked", "true");
      } catch (MissingImageReaderException error) {
        sendReply("unsupported", Json.quoteString(error.getMessage()));
      } catch (Exception | LinkageError | VirtualMachineError error) {
        sendReply("error", Json.quoteString(error.toString()));
      }
    }
  }

  private static void answerRequest(Map<?, ?> request) throws IOException {
    byte[] pdf = Base64.getDecoder().decode((String) request.get("pdf"));
    String password = request.get("password") instanceof String text ? text : "";
    long maxPages = request.get("max_pages") instanceof Long count ? count : Long.MAX_VALUE;
    try (PDDocument document = PDDocument.load(pdf, password)) {
      long pageCount = Math.min(document.getNumberOfPages(), maxPages);
      switch ((String) request.get("domain")) {
        case "parser" -> {
          boolean includesAttachments =
              request.get("settings") instanceof Map<?, ?> settings
                  && settings.containsKey("attachments");
          sendReply("answer", new ObjectTable().encodeDocument(document, includesAttachments));
        }
        case "renderer" -> sendImages(document, pageCount, (Long) request.get("dpi"));
        case "text" -> sendTexts(document, pageCount);
        case "save" -> sendSavedFile(document);
        default -> throw new IllegalArgumentException("unknown domain " + request.get("domain"));
      }
    }
  }

  private static void sendImages(PDDocument document, long pageCount, long dpi) throws IOException {
    var renderer = new DecliningRenderer(document);
    for (int pageIndex = 0; pageIndex < pageCount; pageIndex++) {
      sendBinaryReply(
          "image", encodePpm(renderer.renderImageWithDPI(pageIndex, dpi, ImageType.RGB)));
    }
  }

  private static void sendTexts(PDDocument document, long pageCount) throws IOException {
    var stripper = new PDFTextStripper();
    stripper.setLineSeparator("\n");
    for (int pageNumber = 1; pageNumber <= pageCount; pageNumber++) {
      stripper.setStartPage(pageNumber);
      stripper.setEndPage(pageNumber);
      sendReply("page", Json.quoteString(stripper.getText(document)));
    }
  }

  private static void sendSavedFile(PDDocument document) throws IOException {
    // PDFBox refuses to save an encrypted document without a new protection policy.
    document.setAllSecurityToBeRemoved(true);
    document.setDocumentId(0L); // The default seed of a new /ID is the current time.
    var buffer = new ByteArrayOutputStream();
    document.save(buffer);
    sendBinaryReply("bytes", buffer.toByteArray());
  }

  private static byte[] encodePpm(BufferedImage image) {
    byte[] header =
        ("P6\n" + image.getWidth() + " " + image.getHeight() + "\n255\n").getBytes(US_ASCII);
    int[] pixels = ((DataBufferInt) image.getRaster().getDataBuffer()).getData();
    var ppm = ByteBuffer.allocate(header.length + Math.multiplyExact(RGB_BYTES, pixels.length));
    ppm.put(header);
    for (int pixel : pixels) {
      ppm.put((byte) (pixel >> 16)).put((byte) (pixel >> 8)).put((byte) pixel);
    }
    return ppm.array();
  }

  private static void sendBinaryReply(String kind, byte[] data) throws IOException {
    byte[] encodedData = Base64.getEncoder().encode(data);
    STDOUT.write(("{\"" + kind + "\":\"").getBytes(US_ASCII));
    STDOUT.write(encodedData);
    sendLine("\"}");
  }

  private static void sendReply(String kind, String json) throws IOException {
    sendLine("{\"" + kind + "\":" + json + "}");
  }

  private static void sendLine(String line) throws IOException {
    STDOUT.write(line.getBytes(US_ASCII));
    STDOUT.write('\n');
    STDOUT.flush();
  }

  /** Throws if an image's decoder is not installed. PDFRenderer would omit the image. */
  private static final class DecliningRenderer extends PDFRenderer {
    DecliningRenderer(PDDocument document) {
      super(document);
    }

    @Override
    protected PageDrawer createPageDrawer(PageDrawerParameters parameters) throws IOException {
      return new PageDrawer(parameters) {
        @Override
        protected void operatorException(
            Operator operator, List<COSBase> operands, IOException error) throws IOException {
          if (error instanceof MissingImageReaderException) {
            throw error;
          }
          super.operatorException(operator, operands, error);
        }
      };
    }
  }
}
