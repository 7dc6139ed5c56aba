package dev.tideway.core.source;

import java.util.List;

/**
 * A key that the source returned, in a form that only the source reads or compares. In a table
 * without one it is a hash of the row, then the row's number among identical ones, from 1.
 */
public record Key(List<String> parts) {
  @Override
  public String toString() {
    return "(" + String.join(", ", parts) + ")";
  }
}
