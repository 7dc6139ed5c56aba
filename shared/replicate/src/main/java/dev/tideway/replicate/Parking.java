package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Moves a row out of the way within a transaction: its references become NULL, and its unique
 * values ones that nobody has.
 */
final class Parking {
  private static final ImmutableList<Long> INTEGER_CEILINGS =
      ImmutableList.of((long) Integer.MAX_VALUE, (long) Short.MAX_VALUE, (long) Byte.MAX_VALUE);
  private static final int TRIES = 9;
  private static final int MAX_LENGTH = 16;
  private static final int DAYS = 20_000;

  private final ShardTransaction transaction;
  private final Collection<SourceTable> schema;
  private final Random random = new Random();

  Parking(ShardTransaction transaction, Collection<SourceTable> schema) {
    this.transaction = transaction;
    this.schema = schema;
  }

  /**
   * With {@code keysUnchecked}, a reference may be parked on a value that has no parent. A row that
   * cannot be parked stays as it is.
   */
  void park(Write write, boolean keysUnchecked) {
    SourceTable table = write.target().table;
    for (int attempt = 0; attempt < TRIES && !write.target().isKeyless(); attempt++) {
      try {
        Map<SourceColumn, @Nullable Object> parked = parkedValues(write, keysUnchecked, attempt);
        if (parked.isEmpty()) {
          return;
        }
        SourceRow key = write.row().only(column -> table.key().contains(column.name()));
        if (write.isDelete() && transaction.count(table, key) == 0) {
          return;
        }
        Write staying = new Write(write.change(), write.target(), false, key, null);
        ShardTransaction.Writes parking =
            () -> {
              if (!transaction.changeOne(table, key, Optional.of(key.with(parked)))
                  && !write.isDelete()) {
                transaction.upsert(table, List.of(write.row().with(parked)));
              }
            };
        transaction.attempt(
            () -> TriggerEffects.undoing(transaction, write.target(), List.of(staying), parking));
        return;
      } catch (RowException e) {
        // That value is taken, or does not fit. The next is another.
      }
    }
  }

  private Map<SourceColumn, @Nullable Object> parkedValues(
      Write write, boolean keysUnchecked, int attempt) {
    SourceTable table = write.target().table;
    Set<String> references =
        table.foreignKeys().stream().flatMap(key -> key.columns().stream()).collect(toSet());
    Set<String> referred =
        schema.stream()
            .flatMap(other -> other.foreignKeys().stream())
            .filter(key -> key.parent().equals(table.name()))
            .flatMap(key -> key.parentColumns().stream())
            .collect(toSet());
    // Only what the write will set again may be changed.
    List<SourceColumn> free =
        (write.isDelete() ? table.columns() : write.row().columns())
            .stream()
                .filter(column ->
                    !column.generated()
                        && !column.insertOnly()
                        && !table.key().contains(column.name())
                        && !referred.contains(column.name()))
                .toList();
    Map<SourceColumn, @Nullable Object> parked = new LinkedHashMap<>();
    free.stream()
        .filter(column -> column.nullable() && references.contains(column.name()))
        .forEach(column -> parked.put(column, null));
    for (List<String> unique : table.otherUniqueKeys()) {
      // An index on expressions does not say which columns it has, and those are mostly text.
      List<SourceColumn> parts =
          free.stream()
              .filter(column ->
                  unique.isEmpty()
                      ? column.type().kind() == ValueKind.TEXT
                      : unique.contains(column.name()))
              .toList();
      for (SourceColumn column : parts) {
        if (column.nullable() && (attempt < TRIES - 1 || references.contains(column.name()))) {
          parked.put(column, null);
        } else if (keysUnchecked || !references.contains(column.name())) {
          unusualValue(column.type(), attempt).ifPresent(value -> parked.put(column, value));
        }
      }
    }
    return parked;
  }

  private Optional<Object> unusualValue(SourceType type, int attempt) {
    long ceiling = INTEGER_CEILINGS.get(attempt % INTEGER_CEILINGS.size());
    long number = ceiling - random.nextLong(ceiling * 3 / 4);
    String text = UUID.randomUUID().toString();
    int length =
        (int)
            Math.clamp(
                type.capacity().size(),
                1,
                type.kind() == ValueKind.TEXT ? text.length() : MAX_LENGTH);
    byte[] bytes = new byte[length];
    random.nextBytes(bytes);
    LocalDate date = LocalDate.ofEpochDay(1 + random.nextInt(DAYS));
    try {
      return Optional.of(
          type.fit(
              switch (type.kind()) {
                case INTEGER -> number;
                case DECIMAL -> BigDecimal.valueOf(number, Math.min(type.capacity().places(), 2));
                case FLOAT32 -> (float) number;
                case FLOAT64 -> (double) number;
                case BOOLEAN -> random.nextBoolean();
                case TEXT -> text.substring(0, length);
                case JSON -> '"' + text + '"';
                case BYTES, BITS -> bytes;
                case DATE -> date;
                case TIMESTAMP -> date.atStartOfDay(ZoneOffset.UTC).toInstant();
              }));
    } catch (ValueException e) {
      return Optional.empty();
    }
  }
}
