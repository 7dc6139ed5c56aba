package dev.tideway.core.store;

import com.google.common.base.Splitter;

/**
 * A set of named records of one type in the {@link MetadataStore}.
 *
 * @param scope carries the format version of the records, as in {@code copy/1/runs}
 */
public record Shelf<T>(String scope, Class<T> type) {
  /** The job whose state it is part of. */
  public String job() {
    return part(0);
  }

  public int version() {
    return Integer.parseInt(part(1));
  }

  private String part(int index) {
    return Splitter.on('/').splitToList(scope).get(index);
  }
}
