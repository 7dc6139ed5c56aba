package dev.tideway.core;

import org.jspecify.annotations.Nullable;

/** A failure that time may cure: a server that is down, a lost connection, a deadlock. */
public class OutageException extends TidewayException {
  private static final long serialVersionUID = 1;

  public OutageException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
