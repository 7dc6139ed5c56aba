package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CopyReplayTest {
  private static List<Long> counts(Result result) {
    return Stream.of("applied", "rejected", "obsolete", "unreadable").map(result::number).toList();
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void readsEachRowAnewAndNeverOverwrites(Database database) throws IOException {
    try (Scenario scenario = new Scenario(database, "eu")) {
      scenario
          .source(
              """
              CREATE TABLE z_parent (id INT, k %s, v TEXT, PRIMARY KEY (id, k)); CREATE TABLE child (id INT PRIMARY KEY, parent INT); CREATE TABLE keyless (v TEXT);
              INSERT INTO z_parent SELECT i, %s, 'too long' FROM %s; INSERT INTO child VALUES (1, 1); INSERT INTO keyless VALUES ('too long'), ('too long')
              """
                  .formatted(
                      database.pick("BINARY(4)", "BYTEA"),
                      database.pick("X'AB'", "'\\xab000000'"),
                      database.numbers(4)))
          .spanner(
              "CREATE TABLE z_parent (id INT64, k BYTES(4), v STRING(3)) PRIMARY KEY (id, k); CREATE TABLE child (id INT64, parent INT64, FOREIGN KEY (parent) REFERENCES z_parent (id)) PRIMARY KEY (id); CREATE TABLE keyless (v STRING(3), synth_id STRING(50)) PRIMARY KEY (synth_id)");
      assertThat(scenario.run("copy").expect(3).number("rejected")).isEqualTo(7);
      // The child's letter comes before its parent's, beside a line that is none.
      String child =
          scenario.letters("severe").stream()
              .filter(letter -> letter.at("/message/parent").isInt())
              .findFirst()
              .orElseThrow()
              .toString();
      Path mixed =
          scenario.write(
              "output/dlq/severe/a/by-hand.json",
              "\uFEFF" + child + "\r\n\r\n{\"message\": \"torn");
      scenario.source(
          "UPDATE z_parent SET v = 'ok' WHERE id IN (1, 2); DELETE FROM z_parent WHERE id = 3");
      scenario.transact(
          "INSERT INTO z_parent (id, k, v) VALUES (2, b'\\xab\\x00\\x00\\x00', 'new')");
      scenario.alterSpanner("ALTER TABLE keyless ALTER COLUMN v STRING(9)");

      Result replayed = scenario.launch("replay").await().expect(3);
      assertThat(counts(replayed)).containsExactly(5L, 2L, 1L, 1L);
      assertThat(replayed.err())
          .contains(
              "by-hand.json, line 1: This line is no dead letter",
              "different row under this key",
              "z_parent.v is STRING(3), and the value's length is 8");
      assertThat(scenario.inSpanner("SELECT id, v FROM z_parent ORDER BY id"))
          .containsExactly("1,ok", "2,new");
      assertThat(
              scenario.inSpanner(
                  "SELECT (SELECT COUNT(*) FROM child), (SELECT COUNT(*) FROM keyless)"))
          .containsExactly("1,2");
      assertThat(Files.readString(mixed)).isEqualTo("{\"message\": \"torn\n");
      assertThat(scenario.letters("obsolete"))
          .singleElement()
          .matches(letter -> letter.at("/message/id").asInt() == 3);
      assertThat(counts(scenario.run("replay").expect(3))).containsExactly(0L, 2L, 0L, 1L);
    }
  }

  @Test
  void takesTheTemplatesOwnFiles() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "shard0", "shard1")) {
      scenario
          .source(Samples.read("template-files/output/copy-source.sql"))
          .spanner(
              "CREATE TABLE vals (id INT64, what STRING(40), amount STRING(MAX), name STRING(50), big NUMERIC) PRIMARY KEY (id)");
      scenario.shard().execute("DELETE FROM vals");
      scenario.write(
          "output/dlq/severe/2027/01/template.json",
          Samples.read("template-files/output/copy-severe.json"));
      assertThat(counts(scenario.run("replay").expect(0))).containsExactly(3L, 0L, 0L, 0L);
      assertThat(scenario.inSpanner("SELECT id, amount, name, big FROM vals ORDER BY id"))
          .containsExactly(
              "8,12345678901234567890123456789012345.000000000000000000000000000000,NULL,NULL",
              "10,NULL,abcdefghijklmnopqrstuvwxyz,NULL",
              "11,NULL,NULL,18446744073709551615");
      assertThat(scenario.letters("severe")).isEmpty();
    }
  }

  @Test
  void aColumnThatIsNamedLikeALettersOwnMemberKeepsItsValue() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (_metadata_table TEXT PRIMARY KEY); INSERT INTO t VALUES ('too long')")
          .spanner("CREATE TABLE t (k STRING(3)) PRIMARY KEY (k)");
      scenario.settings.put("columnOverrides", "[{t._metadata_table, t.k}]");
      scenario.run("copy").expect(3);
      assertThat(scenario.letters("severe").toString())
          .contains("\"__metadata_table\":\"too long\"", "\"_metadata_table\":\"t\"");

      scenario.alterSpanner("ALTER TABLE t ALTER COLUMN k STRING(9)");
      assertThat(scenario.run("replay").expect(0).number("applied")).isEqualTo(1);
    }
  }
}
