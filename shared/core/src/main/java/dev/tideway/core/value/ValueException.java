package dev.tideway.core.value;

import com.google.common.base.Ascii;
import org.jspecify.annotations.Nullable;

/** A value does not fit where it is going. Its row is rejected, and the job goes on. */
public final class ValueException extends Exception {
  private static final long serialVersionUID = 1;

  public ValueException(String reason) {
    this(reason, null);
  }

  public ValueException(String reason, @Nullable Exception cause) {
    super(reason, cause, false, false);
  }

  /** Says what is wrong with a value, which is shown in short: the dead letter holds it whole. */
  public static ValueException of(Object value, String complaint) {
    return new ValueException(Ascii.truncate(value.toString(), 60, "...") + " " + complaint);
  }

  public ValueException at(String table, String column) {
    return new ValueException(table + "." + column + ": " + getMessage());
  }
}
