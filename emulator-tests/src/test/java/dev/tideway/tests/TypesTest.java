package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Each type, copied from a real database into Spanner, then written there anew and replicated back.
 */
class TypesTest {
  /** Values are a source literal and the text that Spanner must hold, joined by " => ". */
  private record Case(String sourceType, String spannerType, List<String> values) {
    Case(String sourceType, String spannerType, String... values) {
      this(
          sourceType,
          spannerType,
          Stream.concat(Stream.of(values), Stream.of("NULL => NULL")).toList());
    }

    Stream<String> side(int index) {
      return values.stream().map(pair -> Splitter.on(" => ").splitToList(pair).get(index));
    }
  }

  private static final ImmutableList<Case> MYSQL =
      ImmutableList.of(
          new Case("TINYINT(1)", "INT64", "2 => 2", "-1 => -1"),
          new Case("TINYINT(1)", "BOOL", "0 => false", "1 => true"),
          new Case("INT UNSIGNED", "INT64", "4294967295 => 4294967295"),
          new Case("INT(6) ZEROFILL", "STRING(20)", "42 => 42"),
          new Case("BIGINT", "INT64", "-9223372036854775808 => -9223372036854775808"),
          new Case("BIGINT UNSIGNED", "NUMERIC", "18446744073709551615 => 18446744073709551615"),
          new Case("DECIMAL(12,2)", "NUMERIC", "-9999999999.99 => -9999999999.99", "0 => 0"),
          new Case(
              "DECIMAL(65,30)",
              "STRING(MAX)",
              "0.000000000000000000000000000001 => 0.000000000000000000000000000001"),
          new Case("FLOAT", "FLOAT32", "1.2345678 => 1.2345678"),
          new Case("FLOAT", "FLOAT64", "45.56 => 45.56"),
          new Case(
              "DOUBLE",
              "FLOAT64",
              "1.7976931348623157E308 => 1.7976931348623157E308",
              "0.1 => 0.1"),
          new Case("BIT(1)", "BOOL", "1 => true", "0 => false"),
          new Case("BIT(12)", "BYTES(2)", "255 => 00ff"),
          new Case("BIT(64)", "INT64", "18446744073709551615 => -1"),
          new Case("CHAR(5)", "STRING(5)", "'é' => é", "'' => "),
          new Case("VARCHAR(9) CHARACTER SET latin1", "STRING(9)", "'café ' => café "),
          new Case("TEXT", "STRING(MAX)", "'it''s\\\\ 😀' => it's\\ 😀"),
          new Case("TEXT", "BYTES(MAX)", "'cafe' => 63616665"),
          new Case(
              "ENUM('Small (S)','it''s','1')",
              "STRING(20)",
              "'Small (S)' => Small (S)",
              "'it''s' => it's",
              "'1' => 1"),
          new Case("SET('a','b','c')", "STRING(20)", "'c,a' => a,c", "'' => "),
          new Case("JSON", "JSON", "'{\"n\": 9007199254740993}' => {\"n\":9007199254740993}"),
          new Case("BINARY(4)", "BYTES(4)", "X'AB' => ab000000"),
          new Case("BLOB", "STRING(MAX)", "X'00FF' => 00ff", "X'' => "),
          new Case("DATE", "DATE", "'1000-01-01' => 1000-01-01", "'1582-10-10' => 1582-10-10"),
          new Case("DATE", "STRING(10)", "'2024-02-29' => 2024-02-29"),
          new Case("DATETIME", "TIMESTAMP", "'9999-12-31 23:59:59' => 9999-12-31T23:59:59Z"),
          new Case(
              "DATETIME(6)", "STRING(40)", "'2024-03-31 02:30:00.05' => 2024-03-31T02:30:00.05Z"),
          new Case(
              "TIMESTAMP NULL",
              "TIMESTAMP",
              "'2024-10-27 00:30:00' => 2024-10-27T00:30:00Z",
              "'2024-10-27 01:30:00' => 2024-10-27T01:30:00Z"),
          new Case(
              "TIME(3)",
              "STRING(20)",
              "'-838:59:59' => -838:59:59",
              "'10:00:00.05' => 10:00:00.050000"),
          new Case("SET('a','b','c')", "ARRAY<STRING(1)>", "'c,a' => [a,c]", "'' => []"),
          new Case(
              "DATE", "STRING(10)", "'0000-00-00' => 0000-00-00", "'2024-02-00' => 2024-02-00"),
          new Case("DATETIME(2)", "STRING(30)", "'0000-00-00' => 0000-00-00 00:00:00.00"),
          new Case("DECIMAL(6,2) ZEROFILL", "STRING(9)", "4.5 => 4.50"),
          new Case("FLOAT ZEROFILL", "FLOAT32", "4.5 => 4.5"),
          new Case("BIT(1)", "BYTES(1)", "1 => 01"),
          new Case(
              "GEOMETRY",
              "STRING(MAX)",
              "POINT(0.1E0 + 0.2E0, -1.2345678901234567E-7) => POINT(0.30000000000000004 -0.00000012345678901234566)",
              "ST_GeomFromText('POINT(10 20)', 4326) => SRID=4326;POINT(20 10)",
              "GeomCollection() => GEOMETRYCOLLECTION EMPTY"),
          new Case(
              "POINT",
              "BYTES(MAX)",
              "POINT(1, 2) => 000000000101000000000000000000f03f0000000000000040"),
          new Case("YEAR", "INT64", "2155 => 2155", "0 => 0"));

  private static final ImmutableList<Case> POSTGRESQL =
      ImmutableList.of(
          new Case("SMALLINT", "INT64", "-32768 => -32768"),
          new Case("BIGINT", "INT64", "9223372036854775807 => 9223372036854775807"),
          new Case(
              "TEXT[]",
              "ARRAY<STRING(MAX)>",
              "ARRAY['a,b', 'NULL', '', ' {\"\\} '] => [a,b,NULL,, {\"\\} ]",
              "'{}' => []",
              "ARRAY[U&'\\3000a', U&'NULL\\2003'] => [\u3000a,NULL\u2003]"),
          new Case("mood[]", "ARRAY<STRING(9)>", "'{so so}' => [so so]"),
          new Case("price[]", "ARRAY<NUMERIC>", "'{1.5}' => [1.5]"),
          new Case("BYTEA[]", "ARRAY<STRING(9)>", "ARRAY['\\x00ff'::bytea] => [00ff]"),
          new Case(
              "TIMESTAMPTZ[]",
              "ARRAY<TIMESTAMP>",
              "'{2024-10-27 02:30+02}' => [2024-10-27T00:30:00Z]"),
          new Case(
              "BOX[]",
              "ARRAY<STRING(MAX)>",
              "'{(1,1),(0,0);(2,2),(0,0)}' => [(1,1),(0,0),(2,2),(0,0)]"),
          new Case(
              "INT[]",
              "STRING(MAX)",
              "'{{1,NULL},{3,4}}' => {{1,NULL},{3,4}}",
              "'[0:0]={1}' => [0:0]={1}"),
          new Case("VARBIT", "ARRAY<BOOL>", "'10' => [true,false]"),
          new Case("BIT(2)", "BYTES(2)", "'10' => 3130"),
          new Case("CIRCLE", "ARRAY<FLOAT64>", "'<(1,2),0.1>' => [1.0,2.0,0.1]"),
          new Case("PATH", "ARRAY<FLOAT64>", "'[(1,2),(3,4)]' => [1.0,2.0,3.0,4.0]"),
          new Case("MONEY", "NUMERIC", "-1.5 => -1.5"),
          new Case(
              "INTERVAL",
              "STRING(40)",
              "'1 day 25:00:01.000001' => P1DT25H1.000001S",
              "'-0.5 s' => PT-0.5S"),
          new Case(
              "TIMETZ",
              "STRING(40)",
              "'24:00:00+00' => 24:00:00Z",
              "'09:05:01.5+05:30' => 09:05:01.5+05:30"),
          new Case(
              "TIMESTAMPTZ",
              "STRING(40)",
              "'infinity' => infinity",
              "'0044-03-15 BC' => 0044-03-15 00:00:00+00 BC"),
          new Case("DATE", "STRING(40)", "'12000-01-01' => 12000-01-01"),
          new Case("NUMERIC(5,2)", "STRING(40)", "'NaN' => NaN"),
          new Case("CITEXT", "STRING(9)", "'MiXed' => MiXed"),
          new Case("HSTORE", "STRING(MAX)", "'a=>1' => \"a\"=>\"1\""),
          new Case("pair", "STRING(MAX)", "ROW(1, 'a b') => (1,\"a b\")"),
          new Case("XML", "STRING(MAX)", "'<a>é</a>' => <a>é</a>"),
          new Case("INET", "STRING(MAX)", "'10.0.0.7' => 10.0.0.7"),
          new Case("DATERANGE", "STRING(MAX)", "'[2024-01-01,)' => [2024-01-01,)"),
          new Case(
              "UUID",
              "BYTES(16)",
              "'ffffffff-0000-0000-0000-000000000001' => ffffffff000000000000000000000001"),
          new Case("OID", "INT64", "4294967295 => 4294967295"),
          new Case("NUMERIC(12,2)", "NUMERIC", "-0.01 => -0.01"),
          new Case("NUMERIC", "STRING(MAX)", "0.00000000010 => 0.00000000010"),
          new Case("REAL", "FLOAT32", "1.2345678 => 1.2345678"),
          new Case("DOUBLE PRECISION", "FLOAT64", "5e-324 => 4.9E-324"),
          new Case("DOUBLE PRECISION", "STRING(30)", "'NaN' => NaN", "'-Infinity' => -Infinity"),
          new Case("BOOLEAN", "BOOL", "true => true", "false => false"),
          new Case("CHAR(4)", "STRING(4)", "'é' => é   "),
          new Case("VARCHAR(3)", "STRING(3)", "'😀😀😀' => 😀😀😀"),
          new Case("TEXT", "STRING(MAX)", "'it''s\\ 6*7' => it's\\ 6*7", "'' => "),
          new Case("mood", "STRING(9)", "'so so' => so so"),
          new Case("price", "NUMERIC", "1.5 => 1.5"),
          new Case(
              "UUID",
              "STRING(36)",
              "'FFFFFFFF-0000-0000-0000-000000000001' => ffffffff-0000-0000-0000-000000000001"),
          new Case("JSONB", "JSON", "'{\"n\": 9007199254740993}' => {\"n\":9007199254740993}"),
          new Case("JSON", "STRING(MAX)", "'{\"a\": 1,  \"a\": 2}' => {\"a\": 1,  \"a\": 2}"),
          new Case("BYTEA", "BYTES(MAX)", "'\\x00ff' => 00ff", "'' => "),
          new Case("DATE", "DATE", "'0001-01-01' => 0001-01-01", "'1582-10-10' => 1582-10-10"),
          new Case(
              "TIMESTAMP",
              "STRING(40)",
              "'2024-03-31 02:30:00.000001' => 2024-03-31T02:30:00.000001Z"),
          new Case(
              "TIMESTAMPTZ",
              "TIMESTAMP",
              "'2024-10-27 02:30:00+02' => 2024-10-27T00:30:00Z",
              "'2024-10-27 02:30:00+01' => 2024-10-27T01:30:00Z",
              "'9999-12-31 23:59:59Z' => 9999-12-31T23:59:59Z"),
          new Case(
              "TIME",
              "STRING(30)",
              "'09:05:01.5' => PT9H5M1.5S",
              "'24:00:00' => PT24H",
              "'00:00:00' => PT0S"));

  @ParameterizedTest
  @EnumSource(Database.class)
  void everyTypeGoesThereAndBack(Database database) {
    List<Case> cases = database.pick(MYSQL, POSTGRESQL);
    try (Scenario scenario = new Scenario(database)) {
      StringBuilder source =
          new StringBuilder(
              database.pick(
                  "SET sql_mode = '';",
                  "CREATE EXTENSION citext; CREATE EXTENSION hstore; CREATE TYPE pair AS (n INT, t TEXT); CREATE TYPE mood AS ENUM ('so so'); CREATE DOMAIN price AS NUMERIC(4,2);"));
      StringBuilder spanner = new StringBuilder();
      StringBuilder rewrite = new StringBuilder();
      for (int t = 0; t < cases.size(); t++) {
        source.append(
            "CREATE TABLE t%d (id INT PRIMARY KEY, v %s);".formatted(t, cases.get(t).sourceType()));
        List<String> literals = cases.get(t).side(0).toList();
        for (int id = 0; id < literals.size(); id++) {
          source.append("INSERT INTO t%d VALUES (%d, %s);".formatted(t, id, literals.get(id)));
        }
        spanner.append(
            "CREATE TABLE t%d (id INT64, v %s) PRIMARY KEY (id);"
                .formatted(t, cases.get(t).spannerType()));
        rewrite.append("INSERT INTO t%d (id, v) SELECT id + 100, v FROM t%d;".formatted(t, t));
      }
      scenario.shard().executeVerbatim(source.toString());
      scenario.spanner(spanner.toString()).run("copy").expect(0);
      scenario.cutOver().transact(rewrite.toString());
      Result replicated = scenario.replicate();

      assertThat(scenario.causes("severe")).isEmpty();
      replicated.expect(0);
      for (int t = 0; t < cases.size(); t++) {
        Case type = cases.get(t);
        assertThat(scenario.inSpanner("SELECT v FROM t" + t + " WHERE id < 100 ORDER BY id"))
            .as(type.sourceType())
            .isEqualTo(type.side(1).toList());
        String exact =
            "SELECT "
                + database.pick(
                    type.sourceType().equals("FLOAT") ? "v + 0E0" : "HEX(CAST(v AS BINARY))",
                    "v::text")
                + " FROM t"
                + t;
        assertThat(scenario.shard().query(exact + " WHERE id >= 100 ORDER BY id"))
            .as(type.sourceType())
            .isEqualTo(scenario.shard().query(exact + " WHERE id < 100 ORDER BY id"));
      }
    }
  }
}
