package dev.tideway.verify;

import com.google.common.collect.Lists;
import dev.tideway.copy.LeftOut;
import dev.tideway.copy.Plan;
import dev.tideway.copy.Step;
import dev.tideway.copy.TableSelection;
import dev.tideway.core.Findings;
import dev.tideway.core.Names;
import dev.tideway.core.rows.ToSpanner;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.spanner.Migration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** Chooses how to compare each table. It writes nothing. */
public record VerifyPlan(Migration migration, List<Step> steps, List<String> warnings)
    implements Plan {
  private static final int ROWS_TO_TRY = 100;

  public static VerifyPlan of(Migration migration) {
    Findings findings = new Findings();
    Map<String, SchemaMapping> mappings = migration.mapEveryShard();
    TableSelection selection =
        new TableSelection(migration.settings(), mappings.values(), findings);
    List<Step> steps = new ArrayList<>();
    selection.selected.forEach((name, table) -> {
      Map<String, TableMapping> onShards = new TreeMap<>();
      mappings.forEach((shard, mapping) ->
          mapping
              .bySpannerName(name)
              .ifPresentOrElse(
                  own -> onShards.put(shard, own),
                  () ->
                      findings.problem(
                          "Table %s is missing from %s. Leave it out with --tables."
                              .formatted(name, migration.shards().get(shard).config()))));
      onShards.values().forEach(own -> own.problems().forEach(findings::problem));
      long rows = onShards.values().stream().mapToLong(own -> own.source().estimatedRows()).sum();
      String signature =
          Names.fingerprint(
              List.of(
                  table.source().key().toString(),
                  table.spanner().toString(),
                  migration
                      .settings()
                      .without(Catalog.RESTART)
                      .withoutSecrets()
                      .asMap()
                      .toString()));
      if (onShards.entrySet().stream()
          .allMatch(own -> canBeLookedUp(migration, own.getKey(), own.getValue()))) {
        steps.add(Step.reading(name, Step.Pass.SOURCE_ROWS, rows / mappings.size(), signature));
        steps.add(Step.reading(name, Step.Pass.SPANNER_ROWS, rows, signature));
      } else {
        steps.add(Step.reading(name, Step.Pass.WHOLE_TABLE, rows, signature));
      }
    });
    findings.refuseIfAnyProblem();
    return new VerifyPlan(migration, steps, selection.warnings());
  }

  /** Whether each side's key follows from the other's row. */
  private static boolean canBeLookedUp(Migration migration, String shard, TableMapping table) {
    ToSpanner converter =
        new ToSpanner(table, shard, migration.mapper().values(), migration.transformer(), false);
    boolean mapped =
        !table.source().key().isEmpty()
            && table.syntheticKey().isEmpty()
            && table.source().key().stream()
                .allMatch(part ->
                    table
                        .bySourceName(part)
                        .filter(column ->
                            column.keepsValuesApart()
                                && !mayBeRespelled(column)
                                && !column.spanner().generated())
                        .isPresent())
            && converter
                .usualShape()
                .columns()
                .containsAll(Lists.transform(table.spanner().key(), table.spanner()::column));
    return mapped
        && (migration.transformer().isEmpty()
            || !changesKeys(migration.shards().get(shard), converter));
  }

  private static boolean changesKeys(Source source, ToSpanner converter) {
    try (RowCursor cursor =
        source.read(converter.table().source(), converter.sourceColumns(), KeyRange.ALL)) {
      for (int tried = 0; tried < ROWS_TO_TRY; tried++) {
        @Nullable Object[] values = cursor.next();
        try {
          if (values == null
              || converter
                  .convert(values, cursor::keyOf)
                  .filter(row -> row.shape().rekeyed())
                  .isPresent()) {
            return values != null;
          }
        } catch (ValueException e) {
          // This row says nothing of the keys.
        }
      }
      return false;
    }
  }

  @Override
  public List<LeftOut> leftOut() {
    return List.of();
  }

  /** Replication stores "1.5" as 1.50, and may pad "a", and neither is then found by the other. */
  private static boolean mayBeRespelled(ColumnMapping column) {
    SourceType type = column.source().type();
    if (column.spanner().type() != SpannerType.STRING || type.kind() != ValueKind.TEXT) {
      return column.spanner().type() == SpannerType.STRING
          && type.kind() != ValueKind.INTEGER
          && type.kind() != ValueKind.BYTES;
    }
    try {
      return !type.fit("a").equals("a");
    } catch (ValueException noFreeText) {
      return false;
    }
  }
}
