package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.junit.jupiter.api.Test;

class AvroTest {
  private static List<GenericRecord> read(Path fileOrFolder) throws IOException {
    List<GenericRecord> records = new ArrayList<>();
    try (Stream<Path> files = Files.walk(fileOrFolder)) {
      for (Path file : files.filter(Files::isRegularFile).toList()) {
        try (var reader =
            new DataFileReader<GenericRecord>(file.toFile(), new GenericDatumReader<>())) {
          reader.forEach(records::add);
        }
      }
    }
    return records;
  }

  @Test
  void theSchemaAndTheRecordsAreThoseThatTheTemplateWrote() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "shard1")) {
      scenario
          .source(Samples.read("template-files/output/copy-source.sql"))
          .spanner(
              "CREATE TABLE vals (id INT64, d DATE, dt TIMESTAMP, ts TIMESTAMP, amount NUMERIC, flag BOOL) PRIMARY KEY (id)");
      scenario.connect(
          scenario.shard(), Map.of("connectionProperties", "zeroDateTimeBehavior=convertToNull"));
      assertThat(
              scenario
                  .run("copy", "--gcsOutputDirectory=" + scenario.folder.resolve("avro"))
                  .expect(3)
                  .counts())
          .containsExactly(11L, 8L, 0L, 3L);
      List<GenericRecord> theirs = read(Samples.path("template-files/output/copy-rows.avro"));
      List<GenericRecord> ours = read(scenario.folder.resolve("avro/vals/shard1"));
      assertThat(ours)
          .hasSize(11)
          .containsAll(theirs)
          .allMatch(record ->
              record.getSchema().toString().equals(theirs.getFirst().getSchema().toString()));
    }
  }

  @Test
  void postgreSqlsTypesAndAValueThatItsFieldCannotHold() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              """
              CREATE TABLE t (id INT PRIMARY KEY, a TIMESTAMPTZ, b TIMESTAMPTZ, c TIME, d TIMETZ, e INTERVAL, f NUMERIC, g BIT(2), "h i" INT[]);
              INSERT INTO t VALUES (1, '9999-12-31 23:59:59Z', '1969-12-31 23:59:59.5Z', '24:00', '00:00:01-05:30', '1 year 1 day 01:00:01.000001', 4.50, '10', '{1}'), (2, 'infinity', NULL, NULL, NULL, NULL, NULL, NULL, NULL)
              """)
          .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
      scenario.run("copy", "--gcsOutputDirectory=" + scenario.folder.resolve("avro")).expect(0);
      assertThat(read(scenario.folder.resolve("avro/t")))
          .extracting(record ->
              record.get("shardId") + " " + record.get("payload").toString().replace("\"", ""))
          .containsExactlyInAnyOrder(
              "null {a: {timestamp: 253402300799000000, offset: 0}, b: {timestamp: -500000, offset: 0}, c: 86400000000, d: {time: 1000000, offset: -19800000}, e: {months: 12, hours: 25, micros: 1000001}, f: 4.50, g: 10, h i: {1}, id: 1}",
              "null {a: infinity, b: null, c: null, d: null, e: null, f: null, g: null, h i: null, id: 2}");
    }
  }
}
