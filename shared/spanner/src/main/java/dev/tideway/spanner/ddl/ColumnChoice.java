package dev.tideway.spanner.ddl;

import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.spanner.Dialect;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The Spanner type for one source column: the most natural one that holds every value seen. */
final class ColumnChoice {
  private final SourceColumn source;
  private final Dialect dialect;
  private final Deque<ColumnMapping> candidates = new ArrayDeque<>();
  private String note = "";

  /** With {@code keyed}, the column is in a key, which not every type can be. */
  ColumnChoice(SourceColumn source, Dialect dialect, boolean keyed) {
    this.source = source;
    this.dialect = dialect;
    SourceType type = source.type();
    Optional<SpannerType> customary =
        type.customaryType()
            .filter(
                target -> target == SpannerType.NUMERIC ? dialect == Dialect.GOOGLE_SQL : !keyed);
    customary.ifPresent(target ->
        offer(
            target,
            type.elements()
                .map(elements -> natural(elements.type(), false))
                .orElse(SpannerType.OTHER)));
    offer(natural(type, keyed), SpannerType.OTHER);
    offer(SpannerType.STRING, SpannerType.OTHER);
    if (type.kind() == ValueKind.DECIMAL
        && customary.isEmpty()
        && natural(type, keyed) == SpannerType.STRING) {
      note =
          keyed && dialect == Dialect.POSTGRESQL
              ? "numeric cannot be in a key"
              : source.typeName()
                  + " can hold more digits than NUMERIC. Use that if its values never do";
    }
    if (type.keepsOffset()) {
      note = "TIMESTAMP would lose its offsets. Use that if only the instants matter";
    }
  }

  private SpannerType natural(SourceType type, boolean keyed) {
    boolean postgres = dialect == Dialect.POSTGRESQL;
    Capacity capacity = type.capacity();
    return switch (type.kind()) {
      case INTEGER -> SpannerType.INT64;
      case DECIMAL ->
          postgres
              ? (keyed ? SpannerType.STRING : SpannerType.PG_NUMERIC)
              : capacity.places() <= Capacity.NUMERIC.places()
                      && capacity.wholeDigits() <= Capacity.NUMERIC.wholeDigits()
                  ? SpannerType.NUMERIC
                  : SpannerType.STRING;
      case FLOAT32 -> keyed ? SpannerType.FLOAT64 : SpannerType.FLOAT32;
      case FLOAT64 -> SpannerType.FLOAT64;
      case BOOLEAN -> SpannerType.BOOL;
      case TEXT -> SpannerType.STRING;
      case JSON -> keyed ? SpannerType.STRING : postgres ? SpannerType.PG_JSONB : SpannerType.JSON;
      case BYTES, BITS -> SpannerType.BYTES;
      case DATE -> SpannerType.DATE;
      case TIMESTAMP -> type.keepsOffset() ? SpannerType.STRING : SpannerType.TIMESTAMP;
    };
  }

  private void offer(SpannerType type, SpannerType element) {
    if (candidates.isEmpty() || candidates.getLast().spanner().type() != type) {
      candidates.add(
          ValueRules.EXACT.pair(
              source, new SpannerColumn(source.name(), "", type, element, true, false, "")));
    }
  }

  SourceColumn source() {
    return source;
  }

  /** Whether some value of its source type might not fit. */
  boolean isInDoubt() {
    return candidates.size() > 1
        && switch (type()) {
          case BOOL -> source.type().kind() != ValueKind.BOOLEAN;
          case INT64, FLOAT32, FLOAT64, BYTES -> false;
          default -> true;
        };
  }

  synchronized void see(@Nullable Object value) {
    while (candidates.size() > 1) {
      try {
        candidates.getFirst().codec().toWire(value);

        return;
      } catch (ValueException e) {
        note = "not " + typeName() + ", as " + e.getMessage();
        candidates.removeFirst();
      }
    }
  }

  SpannerType type() {
    return candidates.getFirst().spanner().type();
  }

  boolean canBeIndexed() {
    return !Set.of(
            SpannerType.ARRAY,
            SpannerType.JSON,
            SpannerType.PG_JSONB,
            SpannerType.PG_NUMERIC,
            SpannerType.FLOAT32)
        .contains(type());
  }

  /** Where a person must decide; empty if nowhere. */
  String note() {
    return note.isEmpty() && source.generated()
        ? "generated in the source, and an ordinary column here"
        : note;
  }

  String typeName() {
    SpannerColumn chosen = candidates.getFirst().spanner();
    if (chosen.type() == SpannerType.ARRAY) {
      String element = nameOf(chosen.element(), -1, dialect);
      return dialect == Dialect.POSTGRESQL ? element + "[]" : "ARRAY<" + element + ">";
    }
    ValueKind kind = source.type().kind();
    boolean sized =
        chosen.type() == SpannerType.STRING
            ? kind == ValueKind.TEXT
            : chosen.type() == SpannerType.BYTES;
    return nameOf(chosen.type(), sized ? source.type().capacity().size() : -1, dialect);
  }

  static String nameOf(SpannerType type, long length, Dialect dialect) {
    boolean limited = length > 0 && length <= type.longest();
    if (dialect == Dialect.GOOGLE_SQL) {
      return type == SpannerType.STRING || type == SpannerType.BYTES
          ? type + "(" + (limited ? Long.toString(length) : "MAX") + ")"
          : type.name();
    }
    return switch (type) {
      case INT64 -> "bigint";
      case FLOAT32 -> "real";
      case FLOAT64 -> "double precision";
      case PG_NUMERIC -> "numeric";
      case BOOL -> "boolean";
      case BYTES -> "bytea";
      case DATE -> "date";
      case TIMESTAMP -> "timestamptz";
      case PG_JSONB -> "jsonb";
      default -> limited ? "varchar(" + length + ")" : "text";
    };
  }
}
