package dev.tideway.localstack.storage;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.Splitter;
import com.google.common.collect.Iterables;
import com.google.common.net.MediaType;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Objects;
import java.util.zip.GZIPInputStream;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.node.ObjectNode;

/** The two parts of a {@code multipart/related} upload. */
record Upload(ObjectNode metadata, ByteString content) {
  private static final int MAX_BYTES = 256 << 20;
  private static final String END_OF_HEADERS = "\r\n\r\n";
  private static final ObjectMapper JSON = new ObjectMapper();

  static Upload read(HttpExchange exchange) throws IOException {
    Headers headers = exchange.getRequestHeaders();
    InputStream body = exchange.getRequestBody();
    boolean compressed = "gzip".equals(headers.getFirst("Content-Encoding"));
    byte[] bytes = (compressed ? new GZIPInputStream(body) : body).readNBytes(MAX_BYTES + 1);
    if (bytes.length > MAX_BYTES) {
      throw Refusal.unsupported("uploads of more than " + MAX_BYTES + " bytes");
    }
    MediaType type =
        MediaType.parse(Objects.requireNonNullElse(headers.getFirst("Content-Type"), ""));
    String boundary = Iterables.getFirst(type.parameters().get("boundary"), "");
    // Latin-1 maps each byte to one character and back.
    List<String> parts =
        Splitter.on("\r\n--" + boundary).splitToList("\r\n" + new String(bytes, ISO_8859_1));
    if (parts.size() != 4) {
      throw Refusal.invalid("A multipart upload needs exactly two parts");
    }
    return new Upload(
        JSON.readValue(bodyOf(parts.get(1)).toByteArray(), ObjectNode.class), bodyOf(parts.get(2)));
  }

  private static ByteString bodyOf(String part) {
    return ByteString.copyFrom(
        part.substring(part.indexOf(END_OF_HEADERS) + END_OF_HEADERS.length()), ISO_8859_1);
  }
}
