package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The contract of every source: ranges cut at the keys that it names give each row once. */
class KeyRangeTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          MYSQL      | a VARCHAR(9) COLLATE utf8mb4_0900_ai_ci, PRIMARY KEY (a) | ('a'), ('B'), ('_'), ('é'), ('Z'), (''), ('odd:x')
          MYSQL      | a INT, b BIT(1), PRIMARY KEY (a, b)                      | (5, 0), (5, 1), (6, 0)
          MYSQL      | a BIT(12) PRIMARY KEY                                    | (0), (9), (10), (255), (4095)
          MYSQL      | a ENUM('z', 'a', 'm'), b INT, PRIMARY KEY (a, b)         | ('a', 1), ('z', 2), ('m', 1), ('z', 1)
          MYSQL      | a VARBINARY(4) PRIMARY KEY                               | (X''), (X'00'), (X'0000'), (X'7F'), (X'80'), (X'FFFF')
          MYSQL      | a BIGINT UNSIGNED PRIMARY KEY                            | (0), (18446744073709551613), (18446744073709551614), (18446744073709551615)
          MYSQL      | a FLOAT PRIMARY KEY                                      | (0.1), (0.2), (1.2345678), (1.2345679), (-3e38)
          MYSQL      | a TIME(6) PRIMARY KEY                                    | ('-10:00:00'), ('-09:00:00'), ('99:00:00'), ('100:00:00.000001'), ('100:00:00')
          MYSQL      | a DATETIME(6) PRIMARY KEY                                | ('0000-00-00'), ('2024-00-10'), ('2024-01-01 00:00:00.000001'), ('2024-01-01')
          MYSQL      | a YEAR, b INT, c CHAR(2), PRIMARY KEY (a, b, c)          | (0, 1, 'a'), (1999, 1, 'a'), (1999, 1, 'B'), (1999, 2, 'a'), (2000, 0, 'z')
          MYSQL      | a INT UNIQUE, b INT NOT NULL UNIQUE                      | (NULL, 4), (NULL, 3), (1, 2), (9, 1)
          POSTGRESQL | a UUID PRIMARY KEY                                       | ('00000000-0000-0000-0000-000000000000'), ('80000000-0000-0000-0000-000000000000'), ('ffffffff-ffff-ffff-ffff-ffffffffffff')
          POSTGRESQL | a CHAR(3), b BOOLEAN, PRIMARY KEY (a, b)                 | ('a', true), ('a', false), ('ab', true), ('B', false)
          POSTGRESQL | a TIMESTAMPTZ PRIMARY KEY                                | ('-infinity'), ('0044-03-15 BC'), ('2024-01-01'), ('12000-01-01'), ('infinity')
          POSTGRESQL | a NUMERIC PRIMARY KEY                                    | (1e-30), (2e-30), (1e40), ('NaN'), (-1)
          POSTGRESQL | a REAL, b TIME, PRIMARY KEY (a, b)                       | (0.1, '09:00'), (0.1, '10:00'), (0.2, '24:00'), ('NaN', '00:00'), ('NaN', '00:01')
          POSTGRESQL | a BYTEA PRIMARY KEY                                      | (''), ('\\x00'), ('\\x80'), ('\\xffff')
          """)
  void piecesOfOneOrTwoRowsGiveEachRowOnce(Database database, String columns, String values) {
    try (Scenario scenario = new Scenario(database);
        Migration migration = scenario.open()) {
      scenario.source(
          database.pick("SET sql_mode = '';", "")
              + "CREATE TABLE t ("
              + columns
              + "); INSERT INTO t VALUES "
              + values);
      Source source = migration.shards().get("");
      SourceTable table = source.readSchema().getFirst();
      List<String> whole = read(source, table, KeyRange.ALL);
      assertThat(whole).doesNotHaveDuplicates().hasSize((int) scenario.shard().count("t"));

      for (int size : List.of(1, 2)) {
        List<List<String>> pieces = new ArrayList<>();
        KeyRange rest = KeyRange.ALL;
        for (Optional<Key> bound = source.keyAfter(table, rest, size);
            bound.isPresent() && pieces.size() < 99;
            bound = source.keyAfter(table, rest, size)) {
          pieces.add(read(source, table, rest.endingAt(bound.get())));
          rest = rest.startingAfter(bound.get());
        }
        pieces.add(read(source, table, rest));
        assertThat(pieces).isEqualTo(Lists.partition(whole, size));
      }
    }
  }

  private static List<String> read(Source source, SourceTable table, KeyRange range) {
    List<String> keys = new ArrayList<>();
    try (RowCursor rows = source.read(table, table.columns(), range)) {
      for (Object[] row = rows.next(); row != null; row = rows.next()) {
        keys.add(rows.keyOf(row).toString());
      }
    }
    return keys;
  }
}
