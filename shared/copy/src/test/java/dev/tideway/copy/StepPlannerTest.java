package dev.tideway.copy;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.value.SpannerType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class StepPlannerTest {
  private final List<SpannerTable> tables = new ArrayList<>();

  /** A reference is a parent's name, followed by a question mark when it is nullable. */
  private void table(String name, String... references) {
    List<SpannerColumn> columns =
        new ArrayList<>(
            List.of(
                new SpannerColumn(
                    "id", "INT64", SpannerType.INT64, SpannerType.OTHER, false, false, "")));
    List<ForeignKey> keys = new ArrayList<>();
    for (String reference : references) {
      String parent = reference.replace("?", "");
      columns.add(
          new SpannerColumn(
              parent + "_id",
              "INT64",
              SpannerType.INT64,
              SpannerType.OTHER,
              reference.endsWith("?"),
              false,
              ""));
      keys.add(
          new ForeignKey(
              "fk",
              name,
              List.of(parent + "_id"),
              parent,
              List.of("id"),
              ForeignKey.OnDelete.REFUSE));
    }
    tables.add(new SpannerTable(name, columns, List.of("id"), keys, List.of(), 0));
  }

  private List<String> plan() {
    Map<String, TableMapping> mappings = new TreeMap<>();
    for (SpannerTable table : tables) {
      SourceTable source = SourceTable.plain(table.name(), List.of(), List.of("id"));
      mappings.put(
          table.name(),
          new TableMapping(
              source,
              table,
              List.of(),
              Optional.empty(),
              Optional.empty(),
              Map.of(),
              List.of(),
              true,
              List.of()));
    }
    return StepPlanner.plan(mappings, Map.of(), "").stream()
        .map(step -> step.pass() + " " + step.name() + " after " + step.after())
        .toList();
  }

  @Test
  void aTableWaitsOnlyForItsOwnParents() {
    table("album", "artist");
    table("artist");
    table("genre");
    table("track", "album?", "not_selected");

    assertThat(plan())
        .containsExactlyInAnyOrder(
            "ROWS artist after []",
            "ROWS genre after []",
            "ROWS album after [artist]",
            "ROWS track after [album]");
  }

  @Test
  void aNullableSelfReferenceTakesTwoPassesBeforeAnyChild() {
    table("employee", "employee?");
    table("customer", "employee");

    assertThat(plan())
        .containsExactly(
            "SCAFFOLD employee (first pass) after []",
            "ROWS employee after [employee (first pass)]",
            "ROWS customer after [employee]");
  }

  @Test
  void aCycleIsBrokenAtItsNullableReference() {
    table("staff", "store");
    table("store", "staff?");

    assertThat(plan())
        .containsExactly(
            "SCAFFOLD store (first pass) after []",
            "SCAFFOLD staff (first pass) after [store (first pass)]",
            "ROWS staff, store after [store (first pass), staff (first pass)]");
  }

  @Test
  void notNullCyclesGoInOneCommit() {
    table("staff", "store");
    table("store", "staff");
    table("node", "node", "store");

    assertThat(plan())
        .containsExactly("TOGETHER staff, store after []", "TOGETHER node after [staff, store]");
  }
}
