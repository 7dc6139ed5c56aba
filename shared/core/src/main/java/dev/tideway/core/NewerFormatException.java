package dev.tideway.core;

/** Something was written by a later Tideway. It is left as it is, for that one to read. */
public final class NewerFormatException extends TidewayException {
  private static final long serialVersionUID = 1;

  private NewerFormatException(String message) {
    super(message);
  }

  /** {@code what} starts a sentence, as in "This task". */
  public static void refuse(String what, long version, long known) {
    if (version > known) {
      throw new NewerFormatException(describe(what, version, known));
    }
  }

  public static String describe(String what, long version, long known) {
    return "%s has format version %d, and this Tideway reads up to %d. Upgrade Tideway."
        .formatted(what, version, known);
  }
}
