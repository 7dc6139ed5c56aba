package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.ErrorCode;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.SpannerException;
import com.google.cloud.spanner.Statement;
import com.google.cloud.spanner.Type;
import com.google.cloud.spanner.Value;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;

/**
 * Random transactions on Sakila in Spanner. They keep the rules that only the source enforces: its
 * unique keys, and its small integers.
 */
public final class RandomTrade {
  private static final ImmutableSet<String> FIXED =
      ImmutableSet.of("manager_staff_id", "rental_date", "inventory_id", "payment_date");

  private final Scenario scenario;
  private final Random random = new Random(1);
  private final Map<String, List<Map<String, Value>>> rows = new TreeMap<>();
  private final Map<String, List<String>> keys = new HashMap<>();
  private final Map<String, Long> lastIds = new HashMap<>();
  private final List<Runnable> onCommit = new ArrayList<>();
  private long second = 1_800_000_000;

  public RandomTrade(Scenario scenario, List<String> tables) {
    this.scenario = scenario;
    for (String table : tables) {
      keys.put(
          table,
          scenario.inSpanner(
              "SELECT column_name FROM information_schema.index_columns WHERE table_name = '"
                  + table
                  + "' AND index_type = 'PRIMARY_KEY' ORDER BY ordinal_position"));
      List<Map<String, Value>> some = new ArrayList<>();
      try (var result =
          scenario
              .client()
              .singleUse()
              .executeQuery(
                  Statement.of("SELECT * FROM " + table + " ORDER BY 1 DESC LIMIT 300"))) {
        while (result.next()) {
          Map<String, Value> row = new LinkedHashMap<>();
          result
              .getType()
              .getStructFields()
              .forEach(field -> row.put(field.getName(), result.getValue(field.getName())));
          some.add(row);
        }
      }
      if (!some.isEmpty()) {
        rows.put(table, some);
        lastIds.put(table, some.getFirst().get(keys.get(table).getFirst()).getInt64());
      }
    }
  }

  /** Runs until so many have committed. Spanner refuses those that break a foreign key. */
  public void run(int transactions) {
    for (int done = 0; done < transactions; ) {
      List<Mutation> mutations = new ArrayList<>();
      onCommit.clear();
      List<String> tables = new ArrayList<>(Sets.difference(rows.keySet(), Set.of("film_text")));
      Collections.shuffle(tables, random);
      tables.subList(0, 1 + random.nextInt(3)).forEach(table -> change(table, mutations));
      try {
        scenario.commit(mutations);
        onCommit.forEach(Runnable::run);
        done++;
      } catch (SpannerException e) {
        assertThat(e.getErrorCode()).as(e.getMessage()).isEqualTo(ErrorCode.FAILED_PRECONDITION);
      }
    }
  }

  private void change(String table, List<Mutation> mutations) {
    List<Map<String, Value>> known = rows.get(table);
    Map<String, Value> old = any(known);
    int dice = random.nextInt(10);
    if (dice < 2 && known.size() > 10) {
      Key.Builder key = Key.newBuilder();
      keys.get(table).forEach(part -> key.append(old.get(part).getInt64()));
      mutations.add(Mutation.delete(table, key.build()));
      mirrorFilm(table, () -> mutations.add(Mutation.delete("film_text", key.build())));
      onCommit.add(() -> known.remove(old));
      return;
    }
    Map<String, Value> row = new LinkedHashMap<>(old);
    row.replaceAll((column, value) ->
        keys.get(table).contains(column) || FIXED.contains(column)
            ? value
            : vary(column, any(known).get(column)));
    if (dice < 6 && lastIds.get(table) != 250) {
      renew(table, row, mutations);
    } else {
      onCommit.add(() -> known.remove(old));
    }
    write(table, row, mutations);
    mirrorFilm(
        table,
        () ->
            mutations.add(
                upsert(
                    "film_text",
                    Maps.filterKeys(row, Set.of("film_id", "title", "description")::contains))));
  }

  /**
   * Gives a row a key of its own. A new store comes with its manager, and each refers to the other.
   */
  private void renew(String table, Map<String, Value> row, List<Mutation> mutations) {
    List<String> key = keys.get(table);
    if (key.size() > 1) {
      row.put("film_id", any(rows.get("film")).get("film_id"));
      onCommit.add(() ->
          rows.get(table)
              .removeIf(
                  other -> key.stream().allMatch(part -> other.get(part).equals(row.get(part)))));
      return;
    }
    row.put(key.getFirst(), Value.int64(lastIds.merge(table, 1L, Long::sum)));
    row.computeIfPresent("rental_date", (column, value) -> now());
    if (table.equals("store") && lastIds.get("staff") < 250) {
      Map<String, Value> manager = new LinkedHashMap<>(any(rows.get("staff")));
      manager.putAll(
          Map.of(
              "staff_id",
              Value.int64(lastIds.merge("staff", 1L, Long::sum)),
              "store_id",
              row.get("store_id")));
      row.put("manager_staff_id", manager.get("staff_id"));
      write("staff", manager, mutations);
    } else if (table.equals("store")) {
      row.put("manager_staff_id", Value.int64(-1));
    }
  }

  private void write(String table, Map<String, Value> row, List<Mutation> mutations) {
    mutations.add(upsert(table, row));
    onCommit.add(() -> rows.get(table).add(row));
  }

  /** What MySQL's triggers do, an application on Spanner does itself. */
  private void mirrorFilm(String table, Runnable work) {
    if (table.equals("film") && rows.containsKey("film_text")) {
      work.run();
    }
  }

  private static Mutation upsert(String table, Map<String, Value> row) {
    Mutation.WriteBuilder write = Mutation.newInsertOrUpdateBuilder(table);
    row.forEach((column, value) -> write.set(column).to(value));
    return write.build();
  }

  private Value vary(String column, Value other) {
    if (other.getType().equals(Type.timestamp())) {
      return now();
    }
    return Set.of("first_name", "title", "city", "country", "address").contains(column)
        ? Value.string("é'\\ " + random.nextInt(1000))
        : other;
  }

  /** In whole seconds, as the emulator's change records drop fractions. */
  private Value now() {
    return Value.timestamp(Timestamp.ofTimeSecondsAndNanos(second++, 0));
  }

  private <T> T any(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
