package dev.tideway.localstack.workflows;

import tools.jackson.databind.JsonNode;

/** A checked step, or list of steps, ready to run. */
interface Step {
  Outcome PROCEED = new Proceed();

  Outcome run(Frame frame) throws InterruptedException;

  /** Where control goes next. */
  sealed interface Outcome {}

  record Proceed() implements Outcome {}

  record Jump(String target) implements Outcome {}

  record Return(JsonNode value) implements Outcome {}
}
