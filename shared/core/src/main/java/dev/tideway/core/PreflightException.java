package dev.tideway.core;

import com.google.common.collect.ImmutableList;
import java.util.Collection;
import java.util.List;

/** Bad settings or a failed check. Nothing was written. */
public class PreflightException extends TidewayException {
  private static final long serialVersionUID = 1;

  private final ImmutableList<String> problems;

  public PreflightException(String problem) {
    this(List.of(problem));
  }

  public PreflightException(Collection<String> problems) {
    super(String.join("\n", problems));
    this.problems = ImmutableList.copyOf(problems);
  }

  public List<String> problems() {
    return problems;
  }
}
