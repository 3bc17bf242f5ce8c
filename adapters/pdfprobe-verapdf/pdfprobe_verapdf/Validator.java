import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.BufferedReader;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.InflaterInputStream;
import org.verapdf.core.EncryptedPdfException;
import org.verapdf.core.ModelParsingException;
import org.verapdf.gf.foundry.VeraGreenfieldFoundryProvider;
import org.verapdf.gf.model.GFModelParser;
import org.verapdf.pd.PDMetadata;
import org.verapdf.pdfa.flavours.PDFAFlavour;
import org.verapdf.pdfa.results.ValidationResult;
import org.verapdf.pdfa.validation.validators.ValidatorFactory;
import org.verapdf.processor.reports.enums.JobEndStatus;

/** Answers the domain `conformance` through pdfprobe's JSON Lines protocol, as a resident program. */
public class Validator {
    private static final ObjectMapper MAPPER = new ObjectMapper();
    private static final PrintStream REPLIES = System.out;
    private static final int MAX_METADATA_BYTES = 1 << 24;
    private static final int FIRST_PART_WITHOUT_LEVELS = 4;
    private static final Pattern PDFA_PART = compileProperty("pdfaid:part", "[1-4]");
    private static final Pattern PDFA_LEVEL = compileProperty("pdfaid:conformance", "[A-Za-z]");
    private static final Pattern PDFUA_PART = compileProperty("pdfuaid:part", "[12]");

    private static final Pattern CLAIM_NAMESPACE = Pattern.compile("aiim\\.org/pdf(?:a|ua)/ns/id");
    private static final Pattern XML_STREAM = Pattern.compile("(?s)/XML\\b.{0,512}?stream\\r?\\n");

    private static class UnclaimedDocumentException extends Exception {}

    private static class Request {
        byte[] pdf;
        String password;
        String profile;
    }

    public static void main(String[] arguments) throws IOException {
        System.setOut(System.err);
        VeraGreenfieldFoundryProvider.initialise();
        sendMessage(Map.of(
                "name", "verapdf",
                "version", arguments[0],
                "domains", List.of("conformance"),
                "resident", true));
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (JsonParser requests = new JsonFactory().createParser(input)) {
            while (requests.nextToken() == JsonToken.START_OBJECT) {
                serveRequest(readRequest(requests));
            }
        } catch (OutOfMemoryError error) {
            // The state of the library is unknown after this, so the program exits.
            sendMessage(Map.of("error", "OutOfMemoryError"));
        }
    }

    /** Reads one request as a stream, because Jackson limits the length of a string in a tree. */
    private static Request readRequest(JsonParser parser) throws IOException {
        var request = new Request();
        while (parser.nextToken() == JsonToken.FIELD_NAME) {
            String key = parser.currentName();
            parser.nextToken();
            if (key.equals("pdf")) {
                request.pdf = parser.getBinaryValue();
            } else if (key.equals("password")) {
                request.password = parser.getValueAsString();
            } else if (key.equals("settings")) {
                Object profile = MAPPER.readValue(parser, Map.class).get("profile");
                request.profile = profile == null ? null : profile.toString();
            }
        }
        return request;
    }

    private static void serveRequest(Request request) throws IOException {
        try {
            sendMessage(Map.of("answer", buildAnswer(request)));
            sendMessage(Map.of("done", true));
        } catch (EncryptedPdfException error) {
            sendMessage(Map.of("locked", true));
        } catch (UnclaimedDocumentException error) {
            sendMessage(Map.of("unsupported", "veraPDF cannot parse the file, which has no claim"));
        } catch (Exception | StackOverflowError error) {
            Throwable cause = error;
            while (cause.getCause() != null) {
                cause = cause.getCause();
            }
            if (cause instanceof OutOfMemoryError) {
                throw (OutOfMemoryError) cause;
            }
            String message = cause.getMessage() == null ? "" : ": " + cause.getMessage();
            sendMessage(Map.of("error", cause.getClass().getSimpleName() + message));
        }
    }

    private static Map<String, Object> buildAnswer(Request request) throws Exception {
        List<PDFAFlavour> claims;
        try (GFModelParser parser = openDocument(request, PDFAFlavour.NO_FLAVOUR)) {
            claims = findClaims(parser);
        } catch (ModelParsingException | RuntimeException error) {
            if (request.profile == null && !containsClaim(request.pdf)) {
                throw new UnclaimedDocumentException();
            }
            throw error;
        }
        Map<String, Object> profiles = new TreeMap<>();
        List<String> claimNames = new ArrayList<>();
        for (PDFAFlavour claim : claims) {
            claimNames.add(formatProfile(claim));
            profiles.put(formatProfile(claim), findFailedRules(request, claim));
        }
        if (request.profile != null) {
            PDFAFlavour flavour = PDFAFlavour.byFlavourId(request.profile);
            if (!claims.contains(flavour)) {
                profiles.put(formatProfile(flavour), findFailedRules(request, flavour));
            }
        }
        claimNames.sort(null);
        return Map.of("format", "conformance.v1", "claims", claimNames, "profiles", profiles);
    }

    private static GFModelParser openDocument(Request request, PDFAFlavour flavour)
            throws Exception {
        return GFModelParser.createModelWithFlavour(
                new ByteArrayInputStream(request.pdf),
                flavour,
                PDFAFlavour.NO_FLAVOUR,
                request.password);
    }

    /** Returns the PDF/A and PDF/UA claims, including one that is in malformed XMP metadata. */
    private static List<PDFAFlavour> findClaims(GFModelParser parser) throws IOException {
        List<PDFAFlavour> claims = new ArrayList<>(parser.getFlavours());
        claims.removeIf(flavour -> !isPdfA(flavour) && !isPdfUa(flavour));
        String metadata = readMetadata(parser);
        String part = findProperty(PDFA_PART, metadata);
        if (part != null && claims.stream().noneMatch(Validator::isPdfA)) {
            PDFAFlavour flavour = PDFAFlavour.byFlavourId(part + findProperty(PDFA_LEVEL, metadata));
            String lowestLevel = Integer.parseInt(part) < FIRST_PART_WITHOUT_LEVELS ? "b" : "";
            claims.add(isPdfA(flavour) ? flavour : PDFAFlavour.byFlavourId(part + lowestLevel));
        }
        part = findProperty(PDFUA_PART, metadata);
        if (part != null && claims.stream().noneMatch(Validator::isPdfUa)) {
            claims.add(PDFAFlavour.byFlavourId("ua" + part));
        }
        return claims;
    }

    /** Returns whether the bytes of `pdf`, or an XML stream in them, have a claim's namespace. */
    private static boolean containsClaim(byte[] pdf) {
        String text = new String(pdf, StandardCharsets.ISO_8859_1);
        Matcher stream = XML_STREAM.matcher(text);
        while (stream.find()) {
            var data = new ByteArrayInputStream(pdf, stream.end(), pdf.length - stream.end());
            try (var inflater = new InflaterInputStream(data)) {
                byte[] xml = inflater.readNBytes(MAX_METADATA_BYTES);
                if (CLAIM_NAMESPACE.matcher(new String(xml, StandardCharsets.ISO_8859_1)).find()) {
                    return true;
                }
            } catch (IOException error) {
                // The stream is not compressed, so the search of `text` covers it.
            }
        }
        return CLAIM_NAMESPACE.matcher(text).find();
    }

    private static String readMetadata(GFModelParser parser) throws IOException {
        PDMetadata metadata = parser.getPDDocument().getMetadata();
        try (InputStream stream = metadata == null ? null : metadata.getStream()) {
            if (stream == null) {
                return "";
            }
            var text = new StringBuilder();
            byte[] buffer = new byte[1 << 13];
            int length;
            while (text.length() < MAX_METADATA_BYTES && (length = stream.read(buffer)) > 0) {
                text.append(new String(buffer, 0, length, StandardCharsets.ISO_8859_1));
            }
            return text.toString();
        }
    }

    private static Pattern compileProperty(String name, String value) {
        return Pattern.compile(name + "\\s*(?:=\\s*[\"']|>)\\s*(" + value + ")\\s*[\"'<]");
    }

    private static String findProperty(Pattern pattern, String metadata) {
        Matcher matcher = pattern.matcher(metadata);
        return matcher.find() ? matcher.group(1).toLowerCase(Locale.ROOT) : null;
    }

    private static Map<String, Object> findFailedRules(Request request, PDFAFlavour flavour)
            throws Exception {
        ValidationResult result;
        try (GFModelParser parser = openDocument(request, flavour)) {
            // One stored failure per rule, without passed checks, messages or progress output.
            result = ValidatorFactory.createValidator(flavour, 1, false, false, false)
                    .validate(parser);
        }
        if (result.getJobEndStatus() != JobEndStatus.NORMAL) {
            throw new IllegalStateException("the validation ended as " + result.getJobEndStatus());
        }
        String standard = formatProfile(flavour).replaceFirst("[a-z]$", "");
        Map<String, Object> rules = new TreeMap<>();
        result.getFailedChecks().forEach((rule, count) -> rules.put(
                standard + " " + rule.getClause() + "-" + rule.getTestNumber(),
                Map.of(
                        "count", count,
                        "description",
                        result.getValidationProfile().getRuleByRuleId(rule).getDescription())));
        return rules;
    }

    private static boolean isPdfA(PDFAFlavour flavour) {
        return flavour.name().startsWith("PDFA_");
    }

    private static boolean isPdfUa(PDFAFlavour flavour) {
        return flavour.name().startsWith("PDFUA_");
    }

    private static String formatProfile(PDFAFlavour flavour) {
        return isPdfUa(flavour) ? flavour.getId().replace("ua", "PDF/UA-") : "PDF/A-" + flavour.getId();
    }

    private static void sendMessage(Map<String, Object> message) throws IOException {
        REPLIES.write(MAPPER.writeValueAsBytes(message));
        REPLIES.write('\n');
        REPLIES.flush();
    }
}
