package dev.tideway.verify;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueKind;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Where one side of a table can hold what the other cannot. Such rows are rejected, so these are
 * warnings.
 */
final class TypeChecks {
  private TypeChecks() {}

  static List<String> of(TableMapping table) {
    List<String> warnings = new ArrayList<>();
    for (ColumnMapping column : table.columns()) {
      String subject =
          "%s.%s is %s, and in Spanner %s: "
              .formatted(
                  table.source().name(),
                  column.source().name(),
                  column.source().typeName(),
                  column.spanner().typeName());
      if (column.mismatch().isEmpty()) {
        risk(column).ifPresent(risk -> warnings.add(subject + risk));
      }
      if (column.source().nullable() != column.spanner().nullable()
          && !column.source().generated()
          && !column.spanner().generated()
          && !table.spanner().key().contains(column.spanner().name())) {
        warnings.add(
            subject
                + "only "
                + (column.source().nullable()
                    ? "the source allows NULL, which a copy"
                    : "Spanner allows NULL, which replication")
                + " will reject. Declare both alike.");
      }
    }
    return warnings;
  }

  private static Optional<String> risk(ColumnMapping column) {
    SourceType type = column.source().type();
    SpannerType target = column.spanner().type();
    boolean sized =
        (type.kind() == ValueKind.TEXT && target == SpannerType.STRING)
            || (type.kind() == ValueKind.BYTES && target == SpannerType.BYTES);
    long size = Math.min(type.capacity().size(), Integer.MAX_VALUE);
    if (sized && size > column.spanner().maxLength()) {
      return Optional.of("a copy will reject longer values. Widen Spanner's column.");
    }
    // No STRING or BYTES holds more than a cell of 10 MiB.
    if (sized && size < Math.min(column.spanner().maxLength(), target.longest())) {
      return Optional.of(
          "replication will reject longer values. Give Spanner's column the same length.");
    }
    if (target == SpannerType.STRING && type.kind() != ValueKind.TEXT) {
      return Optional.of(
          "replication will reject text that is no such value. Add a CHECK constraint in Spanner.");
    }
    if (type.keepsOffset()) {
      return Optional.of("Spanner gets the instant alone. Use STRING if the offsets matter.");
    }
    boolean narrower =
        switch (type.kind()) {
          case INTEGER, BITS -> target == SpannerType.BOOL || target == SpannerType.FLOAT32;
          case FLOAT64 -> target != SpannerType.FLOAT64;
          case TIMESTAMP -> target == SpannerType.DATE;
          case TEXT ->
              !Set.of(SpannerType.STRING, SpannerType.BYTES, SpannerType.ARRAY).contains(target)
                  && !column.source().typeName().equals("uuid");
          default -> false;
        };
    return narrower
        ? Optional.of(
            "a copy will reject values that this type does not hold. Use the type that tideway schema gives.")
        : Optional.empty();
  }

  static List<String> ofKeys(TableMapping table) {
    List<String> warnings = new ArrayList<>();
    List<Set<String>> inSpanner =
        Stream.concat(
                Stream.of(Set.copyOf(table.spanner().key())), table.spanner().uniqueKeys().stream())
            .toList();
    for (List<String> unique :
        Iterables.concat(List.of(table.source().key()), table.source().otherUniqueKeys())) {
      String subject = table.source().name() + " (" + String.join(", ", unique) + ")";
      Set<String> mapped =
          Stream.concat(
                  unique.stream()
                      .flatMap(part -> table.bySourceName(part).stream())
                      .map(ColumnMapping::spanner),
                  table.shardColumn().stream())
              .map(SpannerColumn::name)
              .collect(toSet());
      if (!unique.isEmpty() && inSpanner.stream().noneMatch(mapped::containsAll)) {
        warnings.add(
            subject
                + " is unique only in the source, so replication will reject duplicates. Create a unique index in Spanner.");
      } else if (unique.stream()
          .anyMatch(part -> table.source().column(part).type().mergesText())) {
        warnings.add(
            subject
                + " has a collation that holds 'a' and 'A' equal, and Spanner does not, so replication will reject the second. Have the application keep them apart, or use a binary collation.");
      }
    }
    return warnings;
  }
}
