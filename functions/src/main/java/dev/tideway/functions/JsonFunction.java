package dev.tideway.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.functions.HttpFunction;
import com.google.cloud.functions.HttpRequest;
import com.google.cloud.functions.HttpResponse;
import com.google.common.base.Ascii;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.Json;
import dev.tideway.core.Names;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * An HTTP function that takes JSON and gives JSON. Its status tells the caller whether to try
 * again.
 */
abstract class JsonFunction<T> implements HttpFunction {
  private static final Logger LOG = LoggerFactory.getLogger(JsonFunction.class);

  /** As much as Cloud Tasks sends, and more than a workflow can hold. */
  static final int MAX_CALL_BYTES = 1 << 20;

  /** A workflow must hold the answer within 512 KB, and a log entry has 256. */
  private static final int MAX_PROBLEM_LENGTH = 2000;

  private static final int MAX_PROBLEMS = 100;

  private final Class<T> requestType;

  private final int maxBytes;

  JsonFunction(Class<T> requestType, int maxBytes) {
    this.maxBytes = maxBytes;
    this.requestType = requestType;
  }

  abstract Object handle(T request);

  @Override
  public final void service(HttpRequest request, HttpResponse response) throws IOException {
    Object answer;
    try {
      answer = handle(parse(request));
    } catch (PreflightException e) {
      List<String> problems = shortened(e.problems());
      LOG.error("Refused: {}", String.join("\n", problems));
      answer = failure(response, 400, problems);
    } catch (TidewayException e) {
      List<String> problems = shortened(List.of(TidewayException.describe(e)));
      LOG.error("Failed: {}", problems.getFirst());
      answer = failure(response, e instanceof OutageException ? 503 : 500, problems);
    }
    response.setContentType("application/json");
    response.getOutputStream().write(Json.write(answer).getBytes(UTF_8));
  }

  private T parse(HttpRequest request) throws IOException {
    byte[] body = request.getInputStream().readNBytes(maxBytes + 1);
    if (!request.getMethod().equals("POST") || body.length > maxBytes) {
      throw new PreflightException("Expected a POST of at most " + maxBytes + " bytes.");
    }
    try {
      return Json.read(new String(body, UTF_8), requestType);
    } catch (TidewayException e) {
      throw new PreflightException(TidewayException.describe(e));
    }
  }

  static <V> V required(@Nullable V member, String name) {
    if (member == null) {
      throw new PreflightException("The request lacks " + name + ".");
    }
    return member;
  }

  /** A run's or a range's id, which becomes part of the names of records and files. */
  @CanIgnoreReturnValue
  static String id(@Nullable String member, String name) {
    String id = required(member, name);
    if (!Names.isRandom(id)) {
      throw new PreflightException(
          "The id of " + name + " must be 16 hex digits, as the plan gave it.");
    }
    return id;
  }

  private static Object failure(HttpResponse response, int status, List<String> problems) {
    response.setStatusCode(status);
    return Map.of("problems", problems);
  }

  private static List<String> shortened(List<String> problems) {
    return problems.stream()
        .limit(MAX_PROBLEMS)
        .map(problem -> Ascii.truncate(problem, MAX_PROBLEM_LENGTH, "..."))
        .toList();
  }
}
