package dev.tideway.spanner;

import com.google.protobuf.Value;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.Json;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import java.util.List;
import java.util.Optional;

/** Ranges over the primary key of a Spanner table. */
public final class KeyRanges {
  private KeyRanges() {}

  /** The key that ends the first {@code rows} rows of a range; empty unless more rows follow it. */
  public static Optional<Key> keyAfter(
      SpannerDatabase database, String table, List<String> key, KeyRange range, long rows) {
    return database.read(reads -> {
      try (RowStream keys = reads.stream(table, key, keySet(range), rows + 1)) {
        List<Value> last = null;
        for (long n = 0; n < rows && (n == 0 || last != null); n++) {
          last = keys.next();
        }
        return last == null || keys.next() == null
            ? Optional.empty()
            : Optional.of(toKey(Wire.fromProto(last)));
      }
    });
  }

  /** An empty end is a prefix of every key. */
  public static KeySet keySet(KeyRange range) {
    KeySet.Builder set = KeySet.newBuilder();
    var bounds =
        set.addRangesBuilder()
            .setEndClosed(
                Wire.toProto(range.through() == null ? List.of() : toWire(range.through())));
    if (range.after() == null) {
      bounds.setStartClosed(Wire.toProto(List.of()));
    } else {
      bounds.setStartOpen(Wire.toProto(toWire(range.after())));
    }
    return set.build();
  }

  public static Key toKey(List<?> wire) {
    return new Key(List.of(Json.write(wire)));
  }

  private static List<?> toWire(Key key) {
    return Json.read(key.parts().getFirst(), List.class);
  }
}
