package dev.tideway.cli;

/**
 * What a command gives back.
 *
 * @param summary what {@code --json} prints
 * @param text what goes to standard output otherwise
 */
public record Outcome(ExitStatus status, Object summary, String text) {
  public Outcome(ExitStatus status, Object summary) {
    this(status, summary, "");
  }
}
