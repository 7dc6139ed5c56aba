package dev.tideway.core.schema;

import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;

/** A source column's type, as the jobs see it. Each database adds how to read and bind it. */
public interface SourceType {
  ValueKind kind();

  /**
   * The value as the column would give it back: equal in meaning, and in the form in which it is
   * read. Refuses what the database would round, cut, pad or otherwise change without an error.
   */
  Object fit(Object value) throws ValueException;
}
