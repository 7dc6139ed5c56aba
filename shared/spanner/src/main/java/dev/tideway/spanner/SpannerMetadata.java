package dev.tideway.spanner;

import com.google.common.collect.ImmutableList;
import com.google.protobuf.ByteString;
import com.google.protobuf.ListValue;
import com.google.spanner.v1.KeyRange;
import com.google.spanner.v1.KeySet;
import com.google.spanner.v1.Mutation;
import dev.tideway.core.Json;
import dev.tideway.core.NewerFormatException;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import io.opentelemetry.sdk.metrics.View;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The metadata store as one Spanner table. The first write creates what is missing; reads never do.
 */
public final class SpannerMetadata implements MetadataStore {
  public static final String TABLE = "tideway_metadata";

  /**
   * A Tideway that moves a job's state to a later format puts the version in this scope, under the
   * job's name. Without it, the later scopes would pass for no state at all.
   */
  private static final String FORMATS = "formats";

  private static final ImmutableList<String> COLUMNS = ImmutableList.of("scope", "name", "json");
  private static final Duration TRANSACTION_LIMIT = Duration.ofSeconds(20);

  private final SpannerDatabase database;
  private volatile boolean ready;

  public SpannerMetadata(SpannerDatabase database) {
    this.database = database;
  }

  @Override
  public <R> R read(Function<View, R> work) {
    if (!ready && !MetadataSetup.isReady(database)) {
      return work.apply(new Records(_ -> List.of(), List.of()));
    }
    ready = true;
    Snapshot snapshot = new Snapshot(database);
    return work.apply(new Records(keys -> snapshot.read(TABLE, COLUMNS, keys), List.of()));
  }

  @Override
  public <R> R transact(Function<Transaction, R> work) {
    if (!ready) {
      setUp();
    }
    return database.transact(
        TRANSACTION_LIMIT,
        (reads, mutations) ->
            work.apply(new Records(keys -> reads.read(TABLE, COLUMNS, keys), mutations)));
  }

  private synchronized void setUp() {
    MetadataSetup.ensure(database);
    ready = true;
  }

  private record Records(
      Function<KeySet, List<List<@Nullable Object>>> rows, List<Mutation> mutations)
      implements Transaction {
    @Override
    public <T> Map<String, T> get(Shelf<T> shelf, Collection<String> names) {
      return names.isEmpty()
          ? Map.of()
          : load(
              shelf, Wire.keys(names.stream().map(name -> List.of(shelf.scope(), name)).toList()));
    }

    @Override
    public <T> Map<String, T> list(Shelf<T> shelf) {
      ListValue scope = Wire.toProto(List.of(shelf.scope()));
      return load(
          shelf,
          KeySet.newBuilder()
              .addRanges(KeyRange.newBuilder().setStartClosed(scope).setEndClosed(scope))
              .build());
    }

    private <T> Map<String, T> load(Shelf<T> shelf, KeySet keys) {

      KeySet withFormat =
          keys.toBuilder().addKeys(Wire.toProto(List.of(FORMATS, shelf.job()))).build();
      Map<String, String> stored = new LinkedHashMap<>();
      for (List<@Nullable Object> row : rows.apply(withFormat)) {
        String json = String.valueOf(row.get(2));
        if (FORMATS.equals(row.getFirst())) {
          NewerFormatException.refuse(
              "The state of " + shelf.job() + " in the metadata database",
              Json.read(json, Long.class),
              shelf.version());
        } else {
          stored.put(String.valueOf(row.get(1)), json);
        }
      }
      Map<String, T> records = new LinkedHashMap<>();
      stored.forEach((name, json) -> records.put(name, Json.read(json, shelf.type())));
      return records;
    }

    @Override
    public <T> void put(Shelf<T> shelf, String name, T value) {
      ByteString row = Mutations.encode(new Object[] {shelf.scope(), name, Json.write(value)});
      mutations.add(Mutations.upsert(TABLE, COLUMNS, List.of(row)));
    }

    @Override
    public void delete(Shelf<?> shelf, String name) {
      mutations.add(Mutations.delete(TABLE, List.of(List.of(shelf.scope(), name))));
    }
  }
}
