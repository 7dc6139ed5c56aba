package dev.tideway.core.store;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;

/** Tideway's own durable state, as named JSON records with serializable transactions. */
public interface MetadataStore {
  /** Reads one consistent snapshot, without locks. */
  <R> R read(Function<View, R> work);

  /** Commits all of the work's writes or none. The work may run more than once. */
  @CanIgnoreReturnValue
  <R> R transact(Function<Transaction, R> work);

  default void update(Consumer<Transaction> work) {
    transact(transaction -> {
      work.accept(transaction);
      return true;
    });
  }

  /** Reads. */
  interface View {
    /** The named records that exist. */
    <T> Map<String, T> get(Shelf<T> shelf, Collection<String> names);

    /** Every record, in the order of the names. */
    <T> Map<String, T> list(Shelf<T> shelf);

    default <T> Optional<T> get(Shelf<T> shelf, String name) {
      return Optional.ofNullable(get(shelf, List.of(name)).get(name));
    }
  }

  /** Reads and writes. Reads do not see the transaction's own writes. */
  interface Transaction extends View {
    <T> void put(Shelf<T> shelf, String name, T value);

    void delete(Shelf<?> shelf, String name);
  }
}
