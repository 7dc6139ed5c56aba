package com.google.cloud.teleport.v2.spanner.exceptions;

/** Thrown by a transformer to reject one row. */
public class InvalidTransformationException extends Exception {
  private static final long serialVersionUID = 1;

  public InvalidTransformationException(String message) {
    super(message);
  }

  public InvalidTransformationException(Exception cause) {
    super(cause);
  }

  public InvalidTransformationException(String message, Exception cause) {
    super(message, cause);
  }
}
