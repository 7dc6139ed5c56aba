package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Statement;
import com.google.common.base.CaseFormat;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Luis Rocha's Chinook, there and back through ./tideway, with its foreign keys enforced in
 * Spanner. {@link SakilaTest} gives each database the other runner.
 */
@Order(4)
class ChinookTest {
  private static final int ROWS = 15_607;

  private Scenario scenario;
  private int changes;

  @ParameterizedTest
  @CsvSource({"MYSQL, emulators", "POSTGRESQL, process"})
  void copiesAndReplicatesBackAcrossPartitionChanges(Database database, String runner)
      throws Exception {
    String script = Samples.read("chinook/" + database.pick("mysql.sql", "postgresql.sql"));
    try (Scenario chinook = new Scenario(database)) {
      scenario = chinook;
      scenario.settings.put("runner", runner);
      scenario.copyInSmallCommits();
      scenario.shard().executeVerbatim(script.substring(script.indexOf("CREATE TABLE")));
      String[] tables = createSpannerSchema();

      Result copied = scenario.launch("copy").await().expect(0);
      assertThat(
              List.of(copied.number("read"), copied.number("written"), copied.number("rejected")))
          .containsExactly((long) ROWS, (long) ROWS, 0L);
      Comparisons.assertEqual(scenario, tables);

      assertThat(scenario.run("verify", "--runner=process").expect(0).number("equal"))
          .isEqualTo(ROWS);
      scenario.startNow();
      Set<String> firstPartitions = partitionsNow();
      int round = 0;
      while (round < 60 || !Collections.disjoint(firstPartitions, partitionsNow())) {
        trade(++round);
        Thread.sleep(50);
      }
      trade(++round);
      Result replicated = scenario.launch("replicate", scenario.untilNow()).await().expect(0);

      assertThat(replicated.number("applied")).isEqualTo(changes);
      scenario.run("cutback", "--quietSeconds=0").expect(0);
      Comparisons.assertEqual(scenario, tables);
    }
  }

  private String[] createSpannerSchema() {
    List<String> tables =
        Stream.of(
                "Album",
                "Artist",
                "Customer",
                "Employee",
                "Genre",
                "Invoice",
                "InvoiceLine",
                "MediaType",
                "Playlist",
                "PlaylistTrack",
                "Track")
            .map(this::name)
            .toList();
    assertThat(scenario.designSchema().lines().filter(line -> line.startsWith("ALTER TABLE")))
        .as("foreign keys")
        .hasSize(11);
    scenario.run("check").expect(0);
    return tables.toArray(String[]::new);
  }

  private Set<String> partitionsNow() {
    Instant now = Instant.now();
    Set<String> tokens = new HashSet<>();
    try (var result =
        scenario
            .client()
            .singleUse()
            .executeQuery(
                Statement.of(
                    "SELECT ChangeRecord FROM READ_changes('%s', '%s', NULL, 1000)"
                        .formatted(now, now)))) {
      while (result.next()) {
        result.getStructList(0).stream()
            .flatMap(record -> record.getStructList("child_partitions_record").stream())
            .flatMap(record -> record.getStructList("child_partitions").stream())
            .forEach(child -> tokens.add(child.getString("token")));
      }
    }
    assertThat(tokens).isNotEmpty();
    return tokens;
  }

  /** Children come before their parents, and deleted parents before their children. */
  private void trade(int round) {
    int id = 10_000 + round;
    commit(
        insert(
            "Track",
            "TrackId",
            id,
            "Name",
            "Thème d'été \\ " + round,
            "AlbumId",
            id,
            "MediaTypeId",
            1,
            "Milliseconds",
            round,
            "UnitPrice",
            BigDecimal.valueOf(round, 2)),
        insert("Album", "AlbumId", id, "Title", "潮汐 " + round, "ArtistId", 1 + round % 200),
        insert("PlaylistTrack", "PlaylistId", 2, "TrackId", id));
    commit(
        update(
            "Track",
            "TrackId",
            round,
            "Composer",
            null,
            "UnitPrice",
            BigDecimal.valueOf(100 + round, 2)),
        update(
            "Invoice",
            "InvoiceId",
            1 + round % 400,
            "InvoiceDate",
            com.google.cloud.Timestamp.ofTimeSecondsAndNanos(1_730_000_000L + round * 1800L, 0)));
    commit(delete("InvoiceLine", round));
    if (round % 3 == 0) {
      commit(delete("Album", id), delete("Track", id), delete("PlaylistTrack", 2, id));
    }
    if (round % 10 == 0) {
      commit(
          insert(
              "Employee",
              "EmployeeId",
              id,
              "LastName",
              "Junior",
              "FirstName",
              "A",
              "ReportsTo",
              id + 1),
          insert(
              "Employee",
              "EmployeeId",
              id + 1,
              "LastName",
              "Senior",
              "FirstName",
              "B",
              "ReportsTo",
              1));
    }
  }

  private void commit(Mutation... mutations) {
    scenario.commit(List.of(mutations));
    changes += mutations.length;
  }

  private Mutation insert(String table, Object... pairs) {
    return set(Mutation.newInsertBuilder(name(table)), pairs);
  }

  private Mutation update(String table, Object... pairs) {
    return set(Mutation.newUpdateBuilder(name(table)), pairs);
  }

  private Mutation delete(String table, Object... key) {
    return Mutation.delete(name(table), Key.of(key));
  }

  private Mutation set(Mutation.WriteBuilder row, Object... pairs) {
    for (int i = 0; i < pairs.length; i += 2) {
      row.set(name((String) pairs[i])).to(pairs[i + 1] == null ? null : pairs[i + 1].toString());
    }
    return row.build();
  }

  private String name(String upperCamel) {
    return scenario.database.pick(
        upperCamel, CaseFormat.UPPER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, upperCamel));
  }
}
