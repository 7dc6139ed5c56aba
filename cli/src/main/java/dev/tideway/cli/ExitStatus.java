package dev.tideway.cli;

/** How a command ended. */
public enum ExitStatus {
  CLEAN(0, "done and clean"),
  FAILED(1, "failed or unfinished; the same command resumes"),
  REFUSED(2, "bad settings or a failed preflight; nothing was written"),
  FLAWED(3, "finished, but with rejected rows or differences, or not safe to cut back");

  final int code;
  final String meaning;

  ExitStatus(int code, String meaning) {
    this.code = code;
    this.meaning = meaning;
  }
}
