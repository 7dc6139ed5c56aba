package dev.tideway.tests.simulation;

import com.google.common.collect.Maps;
import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import io.opentelemetry.sdk.metrics.View;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * A metadata store in memory. It keeps JSON, so that records go through what they would in Spanner.
 */
public final class MemoryStore implements MetadataStore {
  private final Map<String, Map<String, String>> scopes = new TreeMap<>();

  /** A record is read far more often than it changes. */
  private final Map<List<?>, Object> parsed = new HashMap<>();

  private long commits;

  /** Each record's JSON, by scope and name. It may be changed. */
  public Map<String, Map<String, String>> scopes() {
    return scopes;
  }

  @Override
  public <R> R read(Function<View, R> work) {
    return work.apply(new Draft());
  }

  @Override
  public <R> R transact(Function<Transaction, R> work) {
    Draft draft = new Draft();
    R result = work.apply(draft);
    draft.commit();
    return result;
  }

  /**
   * As a process sees it. Like Spanner's client, it runs work again after a conflict, and often
   * after a failure.
   */
  public MetadataStore from(Node node) {
    return new MetadataStore() {
      @Override
      public <R> R read(Function<View, R> work) {
        return node.ask("read metadata", () -> MemoryStore.this.read(work));
      }

      @Override
      public <R> R transact(Function<Transaction, R> work) {
        return node.inTransaction(() -> transactFrom(node, work));
      }
    };
  }

  private <R> R transactFrom(Node node, Function<Transaction, R> work) {
    while (true) {
      long seen = commits;
      Draft draft = new Draft();
      R result = work.apply(draft);
      try {
        node.step("commit metadata", Fault.OUTAGE);
        if (commits == seen) {
          draft.commit();
          node.step("reply", Fault.LOST_REPLY);
          return result;
        }
      } catch (OutageException e) {
        if (node.simulation.random.nextBoolean()) {
          throw e;
        }
      }
    }
  }

  private final class Draft implements Transaction {
    private final List<Runnable> writes = new ArrayList<>();

    @Override
    public <T> Map<String, T> get(Shelf<T> shelf, Collection<String> names) {
      return parse(shelf, Maps.filterKeys(scope(shelf), names::contains));
    }

    @Override
    public <T> Map<String, T> list(Shelf<T> shelf) {
      return parse(shelf, scope(shelf));
    }

    private <T> Map<String, T> parse(Shelf<T> shelf, Map<String, String> records) {
      return new TreeMap<>(
          Maps.transformValues(
              records,
              json ->
                  shelf
                      .type()
                      .cast(
                          parsed.computeIfAbsent(
                              List.of(shelf.type(), json), _ -> Json.read(json, shelf.type())))));
    }

    @Override
    public <T> void put(Shelf<T> shelf, String name, T value) {
      writes.add(() -> scope(shelf).put(name, Json.write(value)));
    }

    @Override
    public void delete(Shelf<?> shelf, String name) {
      writes.add(() -> scope(shelf).remove(name));
    }

    void commit() {
      writes.forEach(Runnable::run);
      commits += writes.isEmpty() ? 0 : 1;
    }

    private Map<String, String> scope(Shelf<?> shelf) {
      return scopes.computeIfAbsent(shelf.scope(), _ -> new TreeMap<>());
    }
  }
}
