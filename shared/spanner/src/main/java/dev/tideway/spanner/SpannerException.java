package dev.tideway.spanner;

import com.google.api.gax.rpc.StatusCode;
import dev.tideway.core.TidewayException;

/** Spanner refused a request, and asking again will not help. */
public final class SpannerException extends TidewayException {
  private static final long serialVersionUID = 1;

  private final StatusCode.Code code;
  private final String detail;
  private final boolean aboutDatabase;

  SpannerException(String message, StatusCode.Code code, String detail, boolean aboutDatabase) {
    super(message);
    this.code = code;
    this.detail = detail;
    this.aboutDatabase = aboutDatabase;
  }

  public StatusCode.Code code() {
    return code;
  }

  /** Spanner's own words. */
  public String detail() {
    return detail;
  }

  boolean isMissingDatabase() {
    return aboutDatabase && code == StatusCode.Code.NOT_FOUND;
  }

  /** Whether a commit can get this answer because of one of its rows, or of their number. */
  public boolean mayBlameRows() {
    return !aboutDatabase
        && switch (code) {
          case ALREADY_EXISTS, NOT_FOUND, FAILED_PRECONDITION, OUT_OF_RANGE, INVALID_ARGUMENT ->
              true;
          default -> false;
        };
  }
}
