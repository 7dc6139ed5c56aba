package dev.tideway.core.source;

import org.jspecify.annotations.Nullable;

/** The keys above {@code after}, up to and including {@code through}. A null end is open. */
public record KeyRange(@Nullable Key after, @Nullable Key through) {
  public static final KeyRange ALL = new KeyRange(null, null);

  public KeyRange startingAfter(Key key) {
    return new KeyRange(key, through);
  }

  public KeyRange endingAt(Key key) {
    return new KeyRange(after, key);
  }
}
