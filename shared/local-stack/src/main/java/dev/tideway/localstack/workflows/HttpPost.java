package dev.tideway.localstack.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tideway.localstack.internal.Loopback;
import java.io.ByteArrayOutputStream;
import java.net.ConnectException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeoutException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.IntNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.databind.node.StringNode;

/** {@code http.post}, to loopback only. {@code auth} is checked, but no token is sent. */
final class HttpPost {
  private static final JsonNode DEFAULT_TIMEOUT_SECONDS = IntNode.valueOf(300);
  private static final HttpClient CLIENT = Loopback.httpClient();

  private HttpPost() {}

  static void check(JsonNode source, Scope scope) {
    scope.requireKeys(source, Set.of("url"), Set.of("auth", "body", "headers", "timeout"));
    scope.requireAtMost(
        source.path("timeout").intValue(0), Limits.HTTP_TIMEOUT_SECONDS, "seconds of timeout");
    if (source.has("auth")) {
      scope.requireKeys(source.path("auth"), Set.of("type"), Set.of("audience", "scopes"));
      scope.require(
          source.at("/auth/type").asString("").matches("OIDC|OAuth2"),
          "auth type must be OIDC or OAuth2");
    }
  }

  static JsonNode send(JsonNode arguments) throws InterruptedException {
    Duration timeout =
        Values.seconds(
            "timeout",
            arguments.optional("timeout").orElse(DEFAULT_TIMEOUT_SECONDS),
            Limits.HTTP_TIMEOUT_SECONDS);
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    HttpResponse<Void> response = exchange(request(arguments), timeout, body);
    if (body.size() > Limits.RESPONSE_BYTES) {
      throw WorkflowError.overLimit("The response's bytes", Limits.RESPONSE_BYTES);
    }
    ObjectNode result = Values.JSON.createObjectNode().put("code", response.statusCode());
    ObjectNode headers = result.putObject("headers");
    response.headers().map().forEach((name, values) -> headers.put(name, String.join(",", values)));
    result.set("body", decode(body, response.headers().firstValue("Content-Type").orElse("")));
    if (response.statusCode() >= 400) {
      result.setAll(
          WorkflowError.errorMap(
              "HttpError", "HTTP server responded with error code " + response.statusCode()));
      throw WorkflowError.raised(result);
    }
    return result;
  }

  private static HttpRequest request(JsonNode arguments) {
    String text = Values.text(arguments.path("url"));
    URI url =
        Loopback.httpUrl(text)
            .orElseThrow(() ->
                WorkflowError.valueError(
                    "The stand-in calls only http:// URLs on loopback, not " + text));
    HttpRequest.Builder request =
        HttpRequest.newBuilder(url)
            .header("Content-Type", "application/json; charset=utf-8")
            .POST(BodyPublishers.ofString(arguments.path("body").toString()));
    try {
      arguments
          .path("headers")
          .forEachEntry((name, value) -> request.setHeader(name, Values.text(value)));
    } catch (IllegalArgumentException badHeader) {
      throw WorkflowError.valueError(badHeader.toString());
    }
    return request.build();
  }

  /** The timeout covers the body too, and collecting stops just past the size limit. */
  private static HttpResponse<Void> exchange(
      HttpRequest request, Duration timeout, ByteArrayOutputStream body)
      throws InterruptedException {
    Future<HttpResponse<Void>> response =
        CLIENT.sendAsync(
            request,
            BodyHandlers.ofByteArrayConsumer(chunk ->
                chunk
                    .filter(bytes -> body.size() <= Limits.RESPONSE_BYTES)
                    .ifPresent(body::writeBytes)));
    try {
      return response.get(timeout.toMillis(), MILLISECONDS);
    } catch (TimeoutException e) {
      throw WorkflowError.tagged("TimeoutError", request.uri() + " did not answer in " + timeout);
    } catch (ExecutionException e) {
      String tag =
          e.getCause() instanceof ConnectException ? "ConnectionFailedError" : "ConnectionError";
      throw WorkflowError.tagged(tag, request.uri() + ": " + e.getCause());
    } finally {
      response.cancel(true);
    }
  }

  /** As in the service, only the content type makes a body a map. */
  private static JsonNode decode(ByteArrayOutputStream body, String contentType) {
    if (body.size() == 0 || contentType.startsWith("text/")) {
      return StringNode.valueOf(body.toString(UTF_8));
    }
    return contentType.startsWith("application/json")
        ? Values.parse(body.toString(UTF_8))
        : BinaryNode.valueOf(body.toByteArray());
  }
}
