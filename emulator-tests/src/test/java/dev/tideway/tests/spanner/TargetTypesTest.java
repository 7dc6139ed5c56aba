package dev.tideway.tests.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Splitter;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every value reaches a Spanner target as it is, in either dialect. */
class TargetTypesTest {
  /**
   * A type, and values that the emulator's change records carry; after a bar, those that they do
   * not.
   */
  private static final String GOOGLE_SQL =
      """
      INT64; -9223372036854775808; 9223372036854775807
      FLOAT64; 0.1; 1.7976931348623157e308 | CAST('NaN' AS FLOAT64); CAST('-inf' AS FLOAT64); CAST('-0.0' AS FLOAT64)
      FLOAT32; CAST(0.1 AS FLOAT32) | CAST('inf' AS FLOAT32)
      NUMERIC; NUMERIC '-99999999999999999999999999999.999999999'; NUMERIC '0.000000001'
      BOOL; true; false
      STRING(3); ''; '😀\\'\\x00'
      BYTES(2); b''; b'\\x00\\xff'
      DATE; '0001-01-01'; '9999-12-31'
      TIMESTAMP; '1969-12-31T23:59:59Z' | '0001-01-01T00:00:00Z'; '9999-12-31T23:59:59.999999Z'
      JSON; JSON '{"a":[1,2.5,null,"é"]}'; JSON '18446744073709551615' | JSON 'null'
      ARRAY<INT64>; []; [9223372036854775807, 1] | [NULL, 1]
      ARRAY<FLOAT64>; [0.1, 1e300] | [CAST('NaN' AS FLOAT64), NULL, CAST('-0.0' AS FLOAT64)]
      ARRAY<FLOAT32>; [CAST(0.1 AS FLOAT32)]
      ARRAY<NUMERIC>; [NUMERIC '12345678901234567890.123456789']
      ARRAY<BOOL>; [true, false]
      ARRAY<STRING(4)>; ['', '"],', 'null'] | [NULL, 'NULL']
      ARRAY<BYTES(MAX)>; [b'', b'\\xfe']
      ARRAY<DATE>; [DATE '2024-02-29']
      ARRAY<TIMESTAMP>; [TIMESTAMP '2024-02-29T01:02:03Z'] | [TIMESTAMP '2024-02-29T01:02:03.000004Z']
      ARRAY<JSON>; [JSON '{"a":1}', JSON '[]']
      """;

  private static final String POSTGRESQL =
      """
      bigint; -9223372036854775807
      float8; 0.1 | 'NaN'; '-Infinity'
      float4; '0.1'
      numeric; 1.50; 123456789012345678901234567890123456789012.000000000001 | 'NaN'
      boolean; true
      varchar(3); '😀''"'
      bytea; '\\x00ff'
      date; '0001-01-01'
      timestamptz; '2024-02-29T01:02:03Z' | '2024-02-29T01:02:03.000004Z'
      jsonb; '{"a": [1.10, 123456789012345678901234567890]}'
      bigint[]; '{}'; '{1,2}' | '{NULL,1}'
      float8[]; '{0.1}'
      numeric[]; ARRAY[1.50] | ARRAY['NaN'::numeric]
      text[]; '{"a,b",""}'
      bytea[]; ARRAY['\\xfe'::bytea]
      jsonb[]; ARRAY['{"a": 1}'::jsonb]
      """;

  @ParameterizedTest(name = "PostgreSQL dialect: {0}")
  @ValueSource(booleans = {false, true})
  void everyTypeArrivesByStreamByRepairAndByCopy(boolean postgres) {
    StringJoiner columns = new StringJoiner(", ");
    List<String> streamed = new ArrayList<>();
    List<String> repaired = new ArrayList<>();
    List<String> lines = (postgres ? POSTGRESQL : GOOGLE_SQL).lines().toList();
    for (int c = 0; c < lines.size(); c++) {
      List<String> parts = Splitter.on('|').splitToList(lines.get(c));
      for (int p = 0; p < parts.size(); p++) {
        List<String> values =
            new ArrayList<>(Splitter.on(';').trimResults().splitToList(parts.get(p)));
        if (p == 0) {
          columns.add("c" + c + " " + values.remove(0));
        }
        for (String value : values) {
          (p == 0 ? streamed : repaired)
              .add(
                  "INSERT INTO t (id, c%d) VALUES (%d, %s)"
                      .formatted(c, streamed.size() + repaired.size(), value));
        }
      }
    }
    String ddl =
        (postgres
                ? "CREATE TABLE t (id bigint PRIMARY KEY, %s, CHECK (id >= 0))"
                : "CREATE TABLE t (id INT64, %s, CHECK (id >= 0)) PRIMARY KEY (id)")
            .formatted(columns);
    try (Twins twins = new Twins(postgres, ddl.replace("id >= 0", "id >= -1"), postgres, ddl)) {
      Scenario origin = twins.origin;
      // The bad row makes Tideway rehearse all the others.
      String bad = "INSERT INTO t (id) VALUES (-1)";
      origin.alterSpanner("DROP CHANGE STREAM " + Scenario.STREAM);
      origin.transact(String.join(";", repaired) + ";" + bad);
      Result repair = origin.run("verify", "--repair=source").expect(3);
      assertThat(repair.number("extra")).as(repair.err()).isOne();
      origin.transact("DELETE FROM t WHERE id = -1");

      origin.cutOver().transact(String.join(";", streamed) + ";" + bad);
      assertThat(origin.replicate().expect(3).number("rejected"))
          .as("%s", origin.causes("severe"))
          .isOne();
      origin.transact("DELETE FROM t WHERE id = -1");
      twins.assertEqual("t");

      try (Scenario copy = Scenario.withoutShards("spanner")) {
        copy.write("shards.json", Twins.connectionFile(twins.target.name));
        assertThat((postgres ? copy.postgresDialect() : copy).designSchema())
            .contains(postgres ? "bigint[]" : "ARRAY<INT64>");
        // The emulator crashes when it records some of these arrays.
        copy.alterSpanner("DROP CHANGE STREAM " + Scenario.STREAM);
        copy.settings.remove("changeStreamName");
        assertThat(copy.run("copy").expect(0).number("written"))
            .isEqualTo(streamed.size() + repaired.size());
        copy.run("verify").expect(0);
      }
    }
  }

  @Test
  void whatAnotherTypeCannotHoldIsRejected() {
    try (Twins twins =
        new Twins(
            true, "CREATE TABLE t (id bigint PRIMARY KEY, n numeric, s text, f float8, a text[])",
            false,
                "CREATE TABLE t (id STRING(9), n NUMERIC, s STRING(2), f FLOAT32, a ARRAY<INT64>) PRIMARY KEY (id)")) {
      twins.origin.transact(
          """
          INSERT INTO t (id, n, s, f, a) VALUES (1, 1.50, 'ab', 0.5, '{7}');
          INSERT INTO t (id, n) VALUES (2, 0.0000000001); INSERT INTO t (id, s) VALUES (3, 'abc');
          INSERT INTO t (id, f) VALUES (4, 0.123456789012); INSERT INTO t (id, a) VALUES (5, '{x}')\
          """);
      twins.origin.replicate().expect(3);
      assertThat(twins.target.inSpanner("SELECT * FROM t")).containsExactly("1,1.5,ab,0.5,[7]");
      assertThat(twins.origin.causes("severe"))
          .map(cause -> cause.substring(0, 3))
          .containsExactlyInAnyOrder("t.n", "t.s", "t.f", "t.a");
    }
  }

  @Test
  void aTransformerGivesPlainValuesOrTheirText() throws IOException {
    try (Twins twins =
        new Twins(
            "CREATE TABLE t (id INT64, gone STRING(9)) PRIMARY KEY (id)",
            "CREATE TABLE t (id INT64, gone STRING(9), s STRING(MAX) NOT NULL, n NUMERIC, b BYTES(9), d DATE, a ARRAY<INT64>) PRIMARY KEY (id)")) {
      PluginJar.transformer(
          twins.origin,
          """
          public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) {
            Map<String, Object> row = new HashMap<>(Map.of("s", "'NULL'", "n", 2.5, "b", "/w==", "d", "2024-02-29", "a", List.of(1, 2)));
            row.put("gone", null);
            if (request.getEventType().equals("UPDATE")) row = Map.of();
            return new MigrationTransformationResponse(row, false);
          }\
          """);
      twins.origin.transact("INSERT INTO t (id, gone) VALUES (1, 'here')");
      twins.origin.replicate().expect(0);
      assertThat(twins.target.inSpanner("SELECT * FROM t"))
          .containsExactly("1,NULL,'NULL',2.5,ff,2024-02-29,[1,2]");
      twins.origin.transact("UPDATE t SET gone = 'back' WHERE id = 1");
      twins.origin.replicate().expect(0);
      assertThat(twins.target.inSpanner("SELECT gone, s FROM t")).containsExactly("back,'NULL'");
    }
  }
}
