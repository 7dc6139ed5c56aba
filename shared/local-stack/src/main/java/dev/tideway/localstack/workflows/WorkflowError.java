package dev.tideway.localstack.workflows;

import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** An error raised inside an execution. The payload is what {@code except} sees. */
final class WorkflowError extends RuntimeException {
  private static final long serialVersionUID = 1;

  final transient JsonNode payload;

  /** A broken limit ends the execution, so that no {@code except} can hide it from a test. */
  final boolean catchable;

  private WorkflowError(JsonNode payload, boolean catchable) {
    super(null, null, false, false);
    this.payload = payload;
    this.catchable = catchable;
  }

  static WorkflowError raised(JsonNode payload) {
    return new WorkflowError(payload, true);
  }

  static WorkflowError tagged(String tag, String message) {
    return raised(errorMap(tag, message));
  }

  static WorkflowError typeError(String message) {
    return tagged("TypeError", message);
  }

  static WorkflowError valueError(String message) {
    return tagged("ValueError", message);
  }

  static WorkflowError overLimit(String what, int limit) {
    return new WorkflowError(
        errorMap("ResourceLimitError", what + " exceeded the limit of " + limit), false);
  }

  static ObjectNode errorMap(String tag, String message) {
    ObjectNode error = Values.JSON.createObjectNode().put("message", message);
    error.putArray("tags").add(tag);
    return error;
  }
}
