package dev.tideway.localstack.workflows;

import java.util.Map;
import java.util.function.BinaryOperator;

/** One execution's surroundings, and its consumption of the limits. */
final class Run {
  final Map<String, String> environment;

  /** Takes a workflow's path and an argument, starts an execution, and returns its name. */
  final BinaryOperator<String> startExecution;

  private int steps;
  private long variableBytes;

  Run(Map<String, String> environment, BinaryOperator<String> startExecution) {
    this.environment = environment;
    this.startExecution = startExecution;
  }

  int steps() {
    return steps;
  }

  void countSteps(int count) {
    if (steps + count > Limits.STEPS) {
      throw WorkflowError.overLimit("The steps", Limits.STEPS);
    }
    steps += count;
  }

  void allocate(long bytes) {
    variableBytes += bytes;
    if (variableBytes > Limits.VARIABLE_BYTES) {
      throw WorkflowError.overLimit("The variables' bytes", Limits.VARIABLE_BYTES);
    }
  }

  void release(long bytes) {
    variableBytes -= bytes;
  }
}
