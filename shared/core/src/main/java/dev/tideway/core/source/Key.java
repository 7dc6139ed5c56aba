package dev.tideway.core.source;

import java.util.List;

/** A key that the source returned, in a form that only the source reads or compares. */
public record Key(List<String> parts) {
  @Override
  public String toString() {
    return "(" + String.join(", ", parts) + ")";
  }
}
