package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.tideway.core.Json;
import dev.tideway.core.Names;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Remembers which moved values have reached their rows. A row that moves on before they do leaves
 * its next shard with defaults, and those must not replace them.
 */
final class Arrivals {
  private final MetadataStore store;
  private final Shelf<Arrival[]> shelf;

  /**
   * The values that left a shard at {@code movedAt} were given to the row as it was at {@code
   * asOf}.
   */
  record Arrival(Instant movedAt, Instant asOf) {
    boolean supersedes(MovedValues moved) {
      return movedAt.isBefore(moved.movedAt()) && !moved.movedAt().isAfter(asOf);
    }
  }

  Arrivals(MetadataStore store, Settings settings) {
    this.store = store;
    this.shelf = new StreamState(store, settings).shelf("arrivals", Arrival[].class);
  }

  /** Those that are still wanted. The earliest, which are the row's own, come last. */
  List<MovedValues> due(Collection<MovedValues> moved) {
    if (moved.isEmpty()) {
      return List.of();
    }
    Map<String, Arrival[]> known =
        store.read(view -> view.get(shelf, moved.stream().map(Arrivals::rowOf).collect(toSet())));
    return moved.stream()
        .filter(values -> of(known, rowOf(values)).noneMatch(earlier -> earlier.supersedes(values)))
        .sorted(Comparator.comparing(MovedValues::movedAt).reversed())
        .toList();
  }

  /** Before the commit. If that fails, the same letters come again. */
  void note(List<MovedValues> placed, Instant asOf) {
    if (placed.isEmpty()) {
      return;
    }
    ListMultimap<String, MovedValues> byRow = Multimaps.index(placed, Arrivals::rowOf);
    store.update(transaction -> {
      Map<String, Arrival[]> known = transaction.get(shelf, byRow.keySet());
      for (String row : byRow.keySet()) {
        Stream<Arrival> recent =
            of(known, row).filter(old -> old.asOf.plus(Checkpoint.LONGEST_LAG).isAfter(asOf));
        Stream<Arrival> added =
            byRow.get(row).stream().map(values -> new Arrival(values.movedAt(), asOf));
        transaction.put(
            shelf, row, Stream.concat(recent, added).distinct().toArray(Arrival[]::new));
      }
    });
  }

  private static Stream<Arrival> of(Map<String, Arrival[]> known, String row) {
    return Stream.ofNullable(known.get(row)).flatMap(Arrays::stream);
  }

  private static String rowOf(MovedValues moved) {
    return Names.fingerprint(
        List.of(moved.change().table(), Json.write(moved.change().keys().values())));
  }
}
