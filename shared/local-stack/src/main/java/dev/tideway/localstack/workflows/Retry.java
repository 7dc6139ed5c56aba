package dev.tideway.localstack.workflows;

import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** A step under a {@code retry} policy. Delays are in seconds. */
record Retry(
    Step body,
    Predicate predicate,
    int maxRetries,
    double initialDelay,
    double maxDelay,
    double multiplier)
    implements Step {

  interface Predicate {
    boolean allowsRetry(Frame frame, JsonNode error) throws InterruptedException;
  }

  // Neither covers 500, which is what an uncaught exception in a function becomes.
  private static final Predicate IDEMPOTENT =
      matching(
          Set.of(429, 502, 503, 504),
          Set.of("ConnectionError", "ConnectionFailedError", "TimeoutError"));
  private static final Predicate NON_IDEMPOTENT =
      matching(Set.of(429, 503), Set.of("ConnectionFailedError"));

  static Retry around(Step body, JsonNode source, Scope scope) {
    return switch (source.asString("")) {
      case "${http.default_retry}" -> standard(body, IDEMPOTENT);
      case "${http.default_retry_non_idempotent}" -> standard(body, NON_IDEMPOTENT);
      default -> custom(body, source, scope);
    };
  }

  private static Retry standard(Step body, Predicate predicate) {
    return new Retry(body, predicate, 5, 1, 60, 1.25);
  }

  private static Retry custom(Step body, JsonNode source, Scope scope) {
    scope.requireKeys(source, Set.of("predicate", "max_retries", "backoff"), Set.of());
    JsonNode backoff = source.path("backoff");
    scope.requireKeys(backoff, Set.of("initial_delay", "max_delay", "multiplier"), Set.of());
    return new Retry(
        body,
        predicate(source.path("predicate").asString(""), scope),
        (int) positive(source, "max_retries", scope),
        positive(backoff, "initial_delay", scope),
        positive(backoff, "max_delay", scope),
        positive(backoff, "multiplier", scope));
  }

  private static double positive(JsonNode source, String key, Scope scope) {
    scope.require(source.path(key).doubleValue(0) > 0, key + " must be a positive number");
    return source.path(key).doubleValue();
  }

  private static Predicate predicate(String reference, Scope scope) {
    return switch (reference) {
      case "${http.default_retry_predicate}" -> IDEMPOTENT;
      case "${http.default_retry_predicate_non_idempotent}" -> NON_IDEMPOTENT;
      default -> {
        Routine routine = scope.routines().get(reference.replaceFirst("^\\$\\{(.*)}$", "$1"));
        if (routine == null || routine.parameters.size() != 1 || !reference.startsWith("${")) {
          throw scope.refusal("unknown predicate " + reference);
        }
        yield (frame, error) -> Values.truth(routine.invoke(frame, List.of(error)));
      }
    };
  }

  private static Predicate matching(Set<Integer> codes, Set<String> tags) {
    return (frame, error) ->
        error
            .path("tags")
            .valueStream()
            .map(JsonNode::asString)
            .anyMatch(tag ->
                tags.contains(tag)
                    || (tag.equals("HttpError") && codes.contains(error.path("code").asInt(0))));
  }

  @Override
  public Outcome run(Frame frame) throws InterruptedException {
    for (int retries = 0; ; retries++) {
      try {
        return body.run(frame);
      } catch (WorkflowError error) {
        if (!error.catchable
            || retries == maxRetries
            || !predicate.allowsRetry(frame, error.payload)) {
          throw error;
        }
      }
      frame.run.countSteps(1);
      Thread.sleep(
          (long) (1000 * Math.min(maxDelay, initialDelay * Math.pow(multiplier, retries))));
    }
  }
}
