package dev.tideway.core;

import com.google.common.base.Throwables;
import org.jspecify.annotations.Nullable;

/** A failure whose message is fit to show to a user: what, where and what next. */
public class TidewayException extends RuntimeException {
  private static final long serialVersionUID = 1;

  public TidewayException(String message) {
    super(message);
  }

  public TidewayException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }

  /** Restores the interrupt flag, and gives the exception that unwinds the thread. */
  public static TidewayException interrupted(InterruptedException cause) {
    Thread.currentThread().interrupt();
    return new OutageException("Stopped before the work was done.", cause);
  }

  /** One line for a person, whatever was thrown. */
  public static String describe(Throwable failure) {
    return Throwables.getCausalChain(failure).stream()
        .filter(TidewayException.class::isInstance)
        .findFirst()
        .map(known -> String.valueOf(known.getMessage()))
        .orElseGet(() ->
            Throwables.getRootCause(failure) instanceof OutOfMemoryError
                ? "Out of memory. Give Java more, as with JDK_JAVA_OPTIONS=-Xmx2g, or give the function more."
                : "Unexpected failure: " + Throwables.getRootCause(failure));
  }
}
