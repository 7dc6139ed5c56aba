package dev.tideway.core;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** Gathers what a preflight finds, so that a user sees every problem at once, and each once. */
public final class Findings {
  private final Set<String> problems = new LinkedHashSet<>();
  private final Set<String> warnings = new LinkedHashSet<>();

  /** Something that cannot work, or would break a guarantee. */
  public synchronized void problem(String message) {
    problems.add(message);
  }

  /** Something to know; the job runs. */
  public synchronized void warn(String message) {
    warnings.add(message);
  }

  /** Runs a check, turning its failure into a problem. */
  public <T> Optional<T> attempt(Supplier<T> check) {
    try {
      return Optional.of(check.get());
    } catch (PreflightException e) {
      e.problems().forEach(this::problem);
    } catch (TidewayException e) {
      problem(TidewayException.describe(e));
    }
    return Optional.empty();
  }

  public synchronized List<String> warnings() {
    return List.copyOf(warnings);
  }

  public synchronized void refuseIfAnyProblem() {
    if (!problems.isEmpty()) {
      throw new PreflightException(problems);
    }
  }

  public synchronized List<String> problems() {
    return List.copyOf(problems);
  }
}
