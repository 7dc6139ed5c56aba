package dev.tideway.tests.cassandra;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Mutation;
import com.google.common.base.Splitter;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.io.MoreFiles;
import dev.tideway.tests.kit.Keyspace;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class CassandraTypesTest {
  /** A type, a literal, and what Spanner then holds in the column that schema gives it. */
  private static final String TYPES =
      """
      ascii | 'a''b' | a'b
      text | '潮汐 🌊' | 潮汐 🌊
      tinyint | -128 | -128
      smallint | 32767 | 32767
      int | -2147483648 | -2147483648
      bigint | 9223372036854775807 | 9223372036854775807
      float | 45.56 | 45.56
      double | -1.7976931348623157E308 | -1.7976931348623157E308
      boolean | true | true
      decimal | 1234567890123456789012345678901234567890.1234567890120 | 1234567890123456789012345678901234567890.1234567890120
      varint | -184467440000000000000 | -184467440000000000000
      blob | 0x00ff | 00ff
      uuid | ffffffff-ffff-4fff-9fff-ffffffffffff | ffffffff-ffff-4fff-9fff-ffffffffffff
      timeuuid | 00000000-0000-1000-9000-000000000000 | 00000000-0000-1000-9000-000000000000
      inet | '10.0.0.7' | 10.0.0.7
      inet | '2001:db8::1' | 2001:db8::1
      date | '1582-10-10' | 1582-10-10
      timestamp | '1969-12-31T23:59:59Z' | 1969-12-31T23:59:59Z
      timestamp | 9223372036854775807 | +292278994-08-17T07:12:55.807Z
      time | '23:59:59.999999999' | 86399999999999
      duration | -14mo3d4h1ns | P-1Y-2M-3DT-4H-0.000000001S
      duration | 0s | P0Y
      list<int> | [3, 1, 3] | [3,1,3]
      set<bigint> | {10, 9, -1} | [-1,9,10]
      frozen<list<text>> | [] | []
      list<duration> | [0s, 1d] | [P0Y,P1D]
      vector<float, 3> | [1.5, -2.25, 0] | [1.5,-2.25,0.0]
      vector<text, 2> | ['a', ''] | [a,]
      map<int, blob> | {10: 0xff, 9: 0x} | {"10":"/w==","9":""}
      map<date, double> | {'0001-01-01': NaN, '2970-01-01': -Infinity} | {"0001-01-01":"NaN","2970-01-01":"-Infinity"}
      map<timestamp, time> | {-1: 1} | {"1969-12-31T23:59:59.999Z":"1"}
      map<frozen<set<int>>, frozen<list<boolean>>> | {{9, 10}: [true]} | {"[\\"9\\",\\"10\\"]":["true"]}
      list<frozen<set<int>>> | [{10, 9}, {}] | [["9","10"],[]]
      tuple<int, text, frozen<list<inet>>> | (1, null, ['::1']) | ["1",null,["::1"]]
      address | {"Street": 'x"y', floors: {10, 9}} | {"Street":"x\\"y","floors":["9","10"],"zip":null}
      set<frozen<address>> | {{zip: 10}, {zip: 9}} | [{"Street":null,"floors":null,"zip":"9"},{"Street":null,"floors":null,"zip":"10"}]
      """;

  @Test
  void everyTypeGoesThereAndBack() {
    List<List<String>> cases = TYPES.lines().map(Splitter.on(" | ")::splitToList).toList();
    List<String> names = IntStream.range(0, cases.size()).mapToObj(i -> "c" + i).toList();
    String columns = String.join(", ", names);
    try (Keyspace keyspace =
        new Keyspace(
            """
            CREATE TYPE address ("Street" text, zip int, floors frozen<set<int>>);
            CREATE TABLE t (id int PRIMARY KEY, %s);
            INSERT INTO t (id) VALUES (0);
            INSERT INTO t (id, %s) VALUES (1, %s);
            """
                .formatted(
                    Streams.zip(
                            names.stream(),
                            cases.stream(),
                            (name, each) -> name + " " + each.getFirst())
                        .collect(joining(", ")),
                    columns,
                    cases.stream().map(each -> each.get(1)).collect(joining(", "))))) {
      Scenario scenario = keyspace.scenario;
      scenario.designSchema();
      scenario.settings.put("gcsOutputDirectory", scenario.folder.resolve("avro").toString());
      assertThat(scenario.run("copy").expect(0).counts()).containsExactly(2L, 2L, 0L, 0L);
      assertThat(names)
          .map(name -> scenario.inSpanner("SELECT " + name + " FROM t WHERE id = 1").getFirst())
          .isEqualTo(Lists.transform(cases, each -> each.get(2)));
      assertThat(
              Splitter.on(',')
                  .splitToList(
                      scenario.inSpanner("SELECT " + columns + " FROM t WHERE id = 0").getFirst()))
          .containsOnly("NULL");
      assertThat(avroRows(scenario))
          .hasSize(2)
          .anyMatch(row ->
              row.contains("\"c22\": [3, 1, 3]") && row.contains("\"months\": -14, \"days\": -3"));

      scenario
          .startNow()
          .transact("INSERT INTO t (id, %1$s) SELECT id + 2, %1$s FROM t".formatted(columns));
      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(2);
      // Byte for byte, so that the order within frozen values counts.
      for (int id = 0; id < 2; id++) {
        var original =
            keyspace.session.execute("SELECT " + columns + " FROM t WHERE id = " + id).one();
        var returned =
            keyspace.session.execute("SELECT " + columns + " FROM t WHERE id = " + (id + 2)).one();
        assertThat(names)
            .filteredOn(name ->
                !Objects.equals(original.getBytesUnsafe(name), returned.getBytesUnsafe(name)))
            .isEmpty();
      }
      assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(4);
    }
  }

  private static List<String> avroRows(Scenario scenario) {
    List<String> rows = new ArrayList<>();
    for (Path file : MoreFiles.fileTraverser().breadthFirst(scenario.folder.resolve("avro"))) {
      if (file.toString().endsWith(".avro")) {
        try (var reader =
            new org.apache.avro.file.DataFileReader<>(
                file.toFile(), new org.apache.avro.generic.GenericDatumReader<>())) {
          reader.forEach(row -> rows.add(row.toString()));
        } catch (IOException e) {
          throw new UncheckedIOException(e);
        }
      }
    }
    return rows;
  }

  @Test
  void rejectsWhatCassandraWouldChange() {
    List<List<String>> cases =
        """
        ascii | é | is not ASCII
        tinyint | 128 | does not fit in 8 bits
        varint | 1.5 | decimal places
        float | 0.1234567890123 | would be rounded
        boolean | maybe | no word for true or false
        timestamp | 2031-04-09T22:15:00.0001Z | digits of a second
        date | 04/09/2031 | cannot be read as date
        time | 86400000000000 | not a time of day
        timeuuid | ffffffff-ffff-4fff-9fff-ffffffffffff | version 1
        inet | localhost | not an IP address
        duration | P1DT-1H | one sign
        set<decimal> | [1.0, "1.00"] | is twice
        map<int, int> | {"1": 1, "1": 2} | Duplicate
        list<int> | [1, null] | cannot hold NULL
        list<int> | {"a": 1} | not a JSON array
        vector<float, 2> | [1] | does not have 2 elements
        pair | {"c": 1} | is no field
        """
            .lines()
            .map(Splitter.on(" | ")::splitToList)
            .toList();
    Function<IntFunction<String>, String> each =
        text -> IntStream.range(0, cases.size()).mapToObj(text).collect(joining(", "));
    try (Keyspace keyspace =
        new Keyspace(
            "CREATE TYPE pair (a int, b int);\nCREATE TABLE t (id text PRIMARY KEY, "
                + each.apply(i -> "c" + i + " " + cases.get(i).getFirst())
                + ")")) {
      Scenario scenario =
          keyspace
              .scenario
              .spanner(
                  "CREATE TABLE t (id STRING(MAX), "
                      + each.apply(i -> "c" + i + " STRING(MAX)")
                      + ") PRIMARY KEY (id)")
              .cutOver();
      for (int i = 0; i < cases.size(); i++) {
        scenario.commit(
            List.of(
                Mutation.newInsertBuilder("t")
                    .set("id")
                    .to("row " + i)
                    .set("c" + i)
                    .to(cases.get(i).get(1))
                    .build()));
      }
      scenario.transact("INSERT INTO t (id) VALUES (''), ('fine')");
      assertThat(scenario.replicate().expect(3).number("applied")).isEqualTo(1);
      List<String> causes = scenario.causes("severe");
      for (int i = 0; i < cases.size(); i++) {
        assertThat(causes.get(i)).contains("t.c" + i, cases.get(i).get(2));
      }
      assertThat(causes)
          .hasSize(cases.size() + 1)
          .last()
          .asString()
          .contains("Key may not be empty");
      assertThat(keyspace.query("SELECT id FROM t")).containsExactly("'fine'");
    }
  }

  @Test
  void copiesTheTemplatesMatrix() throws IOException {
    String ddl =
        Samples.read("template-files/copy-types/cassandra-spanner-schema.sql")
            .replaceAll("--.*|OPTIONS \\(cassandra_type = '[^']*'\\)", "");
    try (Keyspace keyspace =
        new Keyspace(Samples.read("template-files/copy-types/cassandra-data-types.csql"))) {
      Scenario scenario = keyspace.scenario.spanner(ddl);
      // Three of its rows have timestamps millions of years beyond Spanner's, and one a decimal of
      // 41 digits too.
      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(5L, 2L, 0L, 3L);
      assertThat(scenario.causes("severe"))
          .allMatch(
              cause -> cause.matches(".*(outside Spanner's years|digits before the point).*"));
      assertThat(scenario.inSpanner("SELECT * FROM `true`")).containsExactly("1,test");

      keyspace.execute(
          """
          UPDATE all_data_types SET timestamp_col = 1, timestamp_list_col = [-1, 0], timestamp_set_col = {0}
            WHERE primary_key IN (fe3263a0-1577-4851-95f8-3af47628baa4, e6bc8562-2575-420f-9344-9fedc4945f61, d19c8562-2575-420f-9344-9fedc4945f61)
          """);
      assertThat(scenario.run("replay").expect(3).number("applied")).isEqualTo(2);
      assertThat(scenario.causes("severe")).singleElement().asString().contains("decimal_col");
      assertThat(
              scenario.inSpanner(
                  "SELECT varint_col, duration_col, time_col, inet_col, double_list_col, int_time_map_col, varint_blob_map_col FROM all_data_types WHERE bigint_col > 0"))
          .containsExactly(
              "9223372036854775808,P10675199DT2H48M5S,86399999999999,255.255.255.255,[NaN,-Infinity,-1.7976931348623157E308,0.0,3.1415926,Infinity],{\"1\":\"0\",\"42\":\"2400\"},{\"-184467440000000000000\":\"gAAAAAAAAAA=\",\"184467440000000000000\":\"f/////////8=\"}");
      Result compared = scenario.run("verify").expect(3);
      assertThat(
              List.of(
                  compared.number("equal"),
                  compared.number("missing"),
                  compared.number("different")))
          .containsExactly(4L, 1L, 0L);
    }
  }

  /**
   * The matrix has no rows. Each of its columns gets a value, written in CQL and brought over by a
   * copy.
   */
  @Test
  void replicatesTheTemplatesMatrix() throws IOException {
    String ddl =
        Samples.read("template-files/replicate-types/cassandra-spanner-schema.sql")
            .replaceAll("DROP TABLE.*|(?s)CREATE CHANGE STREAM.*", "");
    try (Keyspace keyspace =
        new Keyspace(Samples.read("template-files/replicate-types/cassandra-schema.sql"))) {
      Scenario scenario = keyspace.scenario.spanner(ddl);
      Map<String, Map<String, String>> tables = new TreeMap<>();
      keyspace
          .session
          .execute(
              "SELECT table_name, column_name, type FROM system_schema.columns WHERE keyspace_name = ?",
              scenario.name)
          .forEach(column ->
              tables
                  .computeIfAbsent(column.getString(0), name -> new TreeMap<>())
                  .put('"' + column.getString(1) + '"', literal(column.getString(2))));
      tables.forEach((table, row) ->
          keyspace.execute(
              "INSERT INTO %s (%s) VALUES (%s)"
                  .formatted(
                      table, String.join(", ", row.keySet()), String.join(", ", row.values()))));
      assertThat(scenario.run("copy").expect(0).number("written")).isEqualTo(7);
      Map<String, List<String>> before =
          Maps.toMap(tables.keySet(), table -> keyspace.query("SELECT * FROM " + table));

      scenario.cutOver();
      List<Mutation> rows = new ArrayList<>();
      for (String table : tables.keySet()) {
        var stored =
            scenario
                .client()
                .singleUse()
                .readRow(
                    table,
                    com.google.cloud.spanner.Key.of(
                        table.startsWith("users") ? (Object) 7L : "text"),
                    tables.get(table).keySet().stream()
                        .map(name -> name.replace("\"", ""))
                        .toList());
        var insert = Mutation.newInsertBuilder(table);
        stored
            .getType()
            .getStructFields()
            .forEach(field -> insert.set(field.getName()).to(stored.getValue(field.getName())));
        rows.add(insert.build());
        scenario.transact("DELETE FROM " + table + " WHERE TRUE");
      }
      scenario.replicate().expect(0);
      assertThat(tables.keySet())
          .allMatch(table -> keyspace.query("SELECT * FROM " + table).isEmpty());
      scenario.commit(rows);
      scenario.replicate().expect(0);
      assertThat(Maps.toMap(tables.keySet(), table -> keyspace.query("SELECT * FROM " + table)))
          .isEqualTo(before);
    }
  }

  private static String literal(String type) {
    Matcher outer = Pattern.compile("(\\w+)<(.*)>").matcher(type);
    if (outer.matches()) {
      List<String> pair = Splitter.on(", ").limit(2).splitToList(outer.group(2));
      return switch (outer.group(1)) {
        case "list" -> "[%1$s, %1$s]".formatted(literal(outer.group(2)));
        case "set" -> "{" + literal(outer.group(2)) + "}";
        case "map" -> "{" + literal(pair.getFirst()) + ": " + literal(pair.get(1)) + "}";
        default -> literal(outer.group(2));
      };
    }
    return switch (type) {
      case "ascii", "text" -> "'text'";
      case "float", "double", "decimal" -> "-45.56";
      case "boolean" -> "true";
      case "blob" -> "0x00ff";
      case "date" -> "'2024-02-29'";
      case "time" -> "'12:30:00.000000001'";
      case "timestamp" -> "'2024-10-27T00:30:00Z'";
      case "duration" -> "1y2d3ns";
      case "inet" -> "'::1'";
      case "uuid", "timeuuid" -> "88888888-8888-1888-9888-888888888888";
      default -> "7";
    };
  }
}
