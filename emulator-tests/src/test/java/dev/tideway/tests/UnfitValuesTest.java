package dev.tideway.tests;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Values that one side would change, which are rejected instead. */
class UnfitValuesTest {
  /**
   * The source's type, Spanner's, and a value there that the source would change without an error.
   */
  private static final ImmutableList<String> UNFIT_FOR_BOTH =
      ImmutableList.of(
          "DECIMAL(12,2) | NUMERIC | NUMERIC '1.23956'",
          "VARCHAR(3) | STRING(9) | 'abc  '",
          "SMALLINT | INT64 | 32768",
          "INT | STRING(9) | '6*7'",
          "TIME(0) | STRING(20) | '10:00:00.5'",
          "DATE | TIMESTAMP | TIMESTAMP '2024-01-01T10:00:00Z'",
          "TIMESTAMP(0) | STRING(40) | '2024-01-01T10:00:00.5Z'");

  private static final ImmutableList<String> UNFIT_FOR_MYSQL =
      ImmutableList.of(
          "CHAR(3) | STRING(9) | 'a '",
          "BINARY(4) | BYTES(4) | b'a'",
          "ENUM('a','b') | STRING(9) | 'A'",
          "ENUM('a','b') | STRING(9) | '2'",
          "SET('a','b') | STRING(9) | 'b,a'",
          "YEAR | INT64 | 24",
          "FLOAT | FLOAT64 | 0.123456789",
          "DOUBLE(5,2) | FLOAT64 | 1.005",
          "BIT(3) | INT64 | 8",
          "VARCHAR(9) CHARACTER SET latin1 | STRING(9) | '潮'",
          "TIMESTAMP NULL | TIMESTAMP | TIMESTAMP '2040-01-01T00:00:00Z'",
          "TINYTEXT | STRING(MAX) | RPAD('a', 300)",
          "JSON | STRING(99) | '[0.12345678901234567890]'",
          "INT NOT NULL AUTO_INCREMENT UNIQUE | INT64 | NULL");

  private static final ImmutableList<String> UNFIT_FOR_POSTGRESQL =
      ImmutableList.of(
          "TEXT | STRING(9) | 'it\\x00s'",
          "REAL | FLOAT64 | 0.123456789",
          "UUID | STRING(40) | 'FFFFFFFF-0000-0000-0000-000000000001'",
          "JSONB | STRING(99) | '{\"a\": 1, \"a\": 2}'",
          "OID | INT64 | -1",
          "NUMERIC(4,2)[] | ARRAY<NUMERIC> | [NUMERIC '1.005']",
          "NUMERIC(4,2)[] | STRING(20) | '{{1.005}}'",
          "MONEY | NUMERIC | NUMERIC '1.005'",
          "INTERVAL DAY | STRING(20) | 'P1DT1H'",
          "INTERVAL(0) | STRING(20) | 'PT0.5S'",
          "TIMETZ(0) | STRING(20) | '10:00:00.5Z'",
          "NAME | STRING(99) | REPEAT('n', 64)",
          "DATE | STRING(20) | 'today'",
          "BOOLEAN | STRING(9) | 'yes'");

  @ParameterizedTest
  @EnumSource(Database.class)
  void whatTheSourceWouldChangeIsRejected(Database database) {
    List<String> cases =
        Stream.concat(
                UNFIT_FOR_BOTH.stream(),
                database.pick(UNFIT_FOR_MYSQL, UNFIT_FOR_POSTGRESQL).stream())
            .toList();
    Function<String, String> each =
        template ->
            IntStream.range(0, cases.size())
                .mapToObj(t -> {
                  List<String> parts = Splitter.on(" | ").splitToList(cases.get(t));
                  return template
                      .replace("#", "t" + t)
                      .replace("SOURCE", parts.getFirst())
                      .replace("SPANNER", parts.get(1))
                      .replace("LITERAL", parts.get(2));
                })
                .collect(joining(";"));
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(each.apply("CREATE TABLE # (id INT PRIMARY KEY, v SOURCE)"))
          .spanner(each.apply("CREATE TABLE # (id INT64, v SPANNER) PRIMARY KEY (id)"))
          .cutOver();
      scenario.transact(each.apply("INSERT INTO # (id, v) VALUES (1, LITERAL)"));

      Result result = scenario.replicate().expect(3);

      IntStream.range(0, cases.size())
          .forEach(t -> assertThat(scenario.shard().count("t" + t)).as(cases.get(t)).isZero());
      assertThat(result.number("rejected")).isEqualTo(cases.size());
      assertThat(scenario.letters("severe")).hasSize(cases.size());
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void whatSpannerWouldChangeIsRejectedUnlessRoundingIsAllowed(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              database.pick("SET sql_mode = '';", "")
                  + "CREATE TABLE t (id INT PRIMARY KEY, flag "
                  + database.pick("TINYINT(1)", "SMALLINT")
                  + ", n DECIMAL(20,10), d DATE, f DOUBLE PRECISION); INSERT INTO t (id, flag) VALUES (0, 0), (1, 1), (2, 2), (3, -1); INSERT INTO t (id, n) VALUES (4, -0.0000000005);"
                  + "INSERT INTO t (id, d, f) VALUES (5, "
                  + database.pick("'0000-00-00', 1", "'infinity', 'NaN'")
                  + ")")
          .spanner(
              "CREATE TABLE t (id INT64, flag BOOL, n NUMERIC, d DATE, f FLOAT64) PRIMARY KEY (id)");
      assertThat(scenario.run("copy").expect(3).err())
          .contains("more digits than Spanner's keep: t.n");
      assertThat(scenario.inSpanner("SELECT id, flag FROM t ORDER BY id"))
          .containsExactly("0,false", "1,true");
      assertThat(scenario.letters("severe").toString())
          .contains(database.pick("\"d\":\"0000-00-00\"", "\"f\":\"NaN\""));
      assertThat(scenario.run("replay", "--allowRounding").expect(3).number("applied"))
          .isEqualTo(1);
      assertThat(scenario.inSpanner("SELECT n FROM t WHERE id = 4"))
          .containsExactly("-0.000000001");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aZoneGovernsZonelessColumnsOnlyAndARoundTripChangesNothing(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, wall "
                  + database.pick(
                      "DATETIME, instant TIMESTAMP NULL", "TIMESTAMP, instant TIMESTAMPTZ")
                  + ", n DECIMAL(12,2)); INSERT INTO t (id, wall, instant) VALUES (1, '2024-10-27 02:30:00', '2024-10-27 00:30:00'), (2, '2024-01-01 00:00:00', '2024-10-27 01:30:00'), (3, '2024-03-31 02:30:00', NULL)")
          .spanner(
              "CREATE TABLE t (id INT64, wall TIMESTAMP, instant TIMESTAMP, n NUMERIC) PRIMARY KEY (id)");
      scenario.settings.put("sourceDbTimezoneOffset", "Europe/Berlin");

      scenario.run("copy").expect(3);
      assertThat(scenario.causes("severe")).singleElement().asString().contains("clocks skipped");
      assertThat(scenario.inSpanner("SELECT wall, instant FROM t ORDER BY id"))
          .containsExactly(
              "2024-10-27T00:30:00Z,2024-10-27T00:30:00Z",
              "2023-12-31T23:00:00Z,2024-10-27T01:30:00Z");
      scenario
          .cutOver()
          .transact(
              "INSERT INTO t (id, wall, instant) SELECT id + 10, wall, instant FROM t; INSERT INTO t (id, wall) VALUES (20, '2024-10-27T01:30:00Z'); INSERT INTO t (id, n) VALUES (21, NUMERIC '1.23956')");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);
      assertThat(
              scenario
                  .shard()
                  .query("SELECT wall, instant FROM t WHERE id BETWEEN 11 AND 20 ORDER BY id"))
          .isEqualTo(
              scenario.shard().query("SELECT wall, instant FROM t WHERE id < 3 ORDER BY id"));

      scenario.run("replay", "--allowRounding").expect(0);
      assertThat(scenario.shard().query("SELECT n FROM t WHERE id = 21")).containsExactly("1.24");
    }
  }
}
