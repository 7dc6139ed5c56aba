package dev.tideway.replicate;

import com.google.common.collect.Maps;
import dev.tideway.core.Json;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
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
final class MemoryStore implements MetadataStore {
  private final Map<String, Map<String, String>> scopes = new HashMap<>();

  @Override
  public <R> R read(Function<View, R> work) {
    return transact(work::apply);
  }

  @Override
  public synchronized <R> R transact(Function<Transaction, R> work) {
    List<Runnable> writes = new ArrayList<>();
    R result =
        work.apply(
            new Transaction() {
              @Override
              public <T> Map<String, T> get(Shelf<T> shelf, Collection<String> names) {
                return Maps.filterKeys(list(shelf), names::contains);
              }

              @Override
              public <T> Map<String, T> list(Shelf<T> shelf) {
                return new TreeMap<>(
                    Maps.transformValues(scope(shelf), json -> Json.read(json, shelf.type())));
              }

              @Override
              public <T> void put(Shelf<T> shelf, String name, T value) {
                writes.add(() -> scope(shelf).put(name, Json.write(value)));
              }

              @Override
              public void delete(Shelf<?> shelf, String name) {
                writes.add(() -> scope(shelf).remove(name));
              }
            });
    writes.forEach(Runnable::run);
    return result;
  }

  private Map<String, String> scope(Shelf<?> shelf) {
    return scopes.computeIfAbsent(shelf.scope(), unused -> new TreeMap<>());
  }
}
