package dev.tideway.localstack.storage;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.protobuf.ByteString;
import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import dev.tideway.localstack.LocalStackException;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** Translates between HTTP and the buckets. */
record JsonApi(Map<String, Bucket> buckets) implements HttpHandler {
  private static final Pattern PATH =
      Pattern.compile(
          "(?s)(?:/upload|/download)?/storage/v1/b/(?<bucket>[^/]+)/o(?:/(?<name>.+))?");
  private static final Pattern RANGE = Pattern.compile("bytes=(?<first>\\d+)-(?<last>\\d*)");
  private static final int MAX_PAGE = 1_000;

  @Override
  public void handle(HttpExchange exchange) throws IOException {
    try {
      route(exchange);
    } catch (Refusal refusal) {
      refuse(exchange, refusal);
    } catch (IllegalArgumentException | JacksonException malformed) {
      refuse(exchange, Refusal.invalid(malformed.toString()));
    } catch (LocalStackException notificationFailed) {
      // A status that the client does not retry, so that a broken set-up shows at once.
      refuse(exchange, new Refusal(424, "notificationFailed", notificationFailed.toString()));
    } finally {
      exchange.close();
    }
  }

  private void route(HttpExchange exchange) throws IOException {
    String call = exchange.getRequestMethod() + " " + exchange.getRequestURI();
    Matcher path = PATH.matcher(exchange.getRequestURI().getPath());
    if (!path.matches()) {
      throw Refusal.unsupported(call);
    }
    Bucket bucket = buckets.get(path.group("bucket"));
    if (bucket == null) {
      throw Refusal.notFound("The specified bucket does not exist.");
    }
    String name = Strings.nullToEmpty(path.group("name"));
    Query query = Query.of(exchange.getRequestURI());
    OptionalLong generation = query.number("generation");
    OptionalLong ifGenerationMatch = query.number("ifGenerationMatch");
    switch (exchange.getRequestMethod() + (name.isEmpty() ? " objects" : " object")) {
      case "GET objects" -> reply(exchange, 200, page(bucket, query));
      case "POST objects" -> reply(exchange, 200, upload(exchange, bucket, query).resource());
      case "GET object" -> {
        StoredObject object = bucket.get(name, generation, ifGenerationMatch);
        if (query.text("alt").equals("media")) {
          download(exchange, object);
        } else {
          reply(exchange, 200, object.resource());
        }
      }
      case "DELETE object" -> {
        bucket.delete(name, generation, ifGenerationMatch);
        send(exchange, 204, ByteString.EMPTY);
      }
      default -> throw Refusal.unsupported(call);
    }
  }

  private static StoredObject upload(HttpExchange exchange, Bucket bucket, Query query)
      throws IOException {
    if (!query.text("uploadType").equals("multipart")) {
      throw Refusal.unsupported("uploadType=" + query.text("uploadType"));
    }
    Upload upload = Upload.read(exchange);
    return bucket.put(
        upload.metadata().path("name").asString(query.text("name")),
        upload.content().toByteArray(),
        upload.metadata(),
        query.number("ifGenerationMatch"));
  }

  private static ObjectNode page(Bucket bucket, Query query) {
    int size = (int) Math.max(1, Math.min(query.number("maxResults").orElse(MAX_PAGE), MAX_PAGE));
    String after = new String(Base64.getUrlDecoder().decode(query.text("pageToken")), UTF_8);
    List<StoredObject> found = bucket.list(query.text("prefix"), after, size + 1);
    ObjectNode page = JsonNodeFactory.instance.objectNode().put("kind", "storage#objects");
    if (!found.isEmpty()) {
      ArrayNode items = page.putArray("items");
      found.stream().limit(size).forEach(object -> items.add(object.resource()));
    }
    if (found.size() > size) {
      byte[] lastName = found.get(size - 1).name().getBytes(UTF_8);
      page.put("nextPageToken", Base64.getUrlEncoder().withoutPadding().encodeToString(lastName));
    }
    return page;
  }

  private static void download(HttpExchange exchange, StoredObject object) throws IOException {
    Headers headers = exchange.getResponseHeaders();
    headers.set("Content-Type", object.field("contentType"));
    headers.set("x-goog-generation", object.field("generation"));
    headers.set("x-goog-stored-content-length", object.field("size"));
    headers.set("x-goog-stored-content-encoding", "identity");
    headers.set(
        "x-goog-hash", "crc32c=" + object.field("crc32c") + ",md5=" + object.field("md5Hash"));
    Matcher range =
        RANGE.matcher(Strings.nullToEmpty(exchange.getRequestHeaders().getFirst("Range")));
    if (!range.matches()) {
      send(exchange, 200, object.content());
      return;
    }
    int size = object.content().size();
    long first = Long.parseLong(range.group("first"));
    String requestedLast = range.group("last");
    long last = Math.min(size - 1, requestedLast.isEmpty() ? size : Long.parseLong(requestedLast));
    if (first > last) {
      throw new Refusal(416, "requestedRangeNotSatisfiable", "The object has " + size + " bytes");
    }
    headers.set("Content-Range", "bytes " + first + "-" + last + "/" + size);
    send(exchange, 206, object.content().substring((int) first, (int) last + 1));
  }

  private static void refuse(HttpExchange exchange, Refusal refusal) throws IOException {
    ObjectNode body = JsonNodeFactory.instance.objectNode();
    body.putObject("error")
        .put("code", refusal.status)
        .put("message", refusal.getMessage())
        .putArray("errors")
        .addObject()
        .put("domain", "global")
        .put("reason", refusal.reason)
        .put("message", refusal.getMessage());
    reply(exchange, refusal.status, body);
  }

  private static void reply(HttpExchange exchange, int status, ObjectNode body) throws IOException {
    exchange.getResponseHeaders().set("Content-Type", "application/json; charset=UTF-8");
    send(exchange, status, ByteString.copyFromUtf8(body.toString()));
  }

  private static void send(HttpExchange exchange, int status, ByteString body) throws IOException {
    // An unread request would reset the connection before the client sees a refusal.
    exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
    exchange.sendResponseHeaders(status, body.isEmpty() ? -1 : body.size());
    if (!body.isEmpty()) {
      body.writeTo(exchange.getResponseBody());
    }
  }
}
