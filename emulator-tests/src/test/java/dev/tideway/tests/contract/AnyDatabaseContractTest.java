package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.ValueKind;
import dev.tideway.tests.kit.HsqlServer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** On HSQLDB, through its driver's JAR. */
class AnyDatabaseContractTest extends ReadContract<SqlFixture> {
  @Override
  protected SqlFixture newFixture() throws Exception {
    HsqlServer server = new HsqlServer();
    return new SqlFixture(
        server.connect(),
        server.settings(),
        new SqlFixture.Spelling("BIGINT", "VARCHAR(40)", "TIMESTAMP", "VARBINARY(40)", ""),
        server::close);
  }

  @Test
  void readsATableWithoutAKey() {
    assertReadsKeylessTable(fixture);
  }

  @Test
  void readsATableWithoutAKeyThatExceedsOneScansMemory() {
    fixture.execute(
        "CREATE TABLE #heap (#n $long, #body VARCHAR(2000000)); INSERT INTO #heap SELECT MOD(n, 40), REPEAT('x', 1000000) FROM UNNEST(SEQUENCE_ARRAY(1, 45, 1)) numbers (n)");
    List<Object> numbers = new ArrayList<>();
    SourceTable heap = table("heap");
    try (RowCursor cursor = source.read(heap, heap.columns(), KeyRange.ALL)) {
      for (Object[] row = cursor.next(); row != null; row = cursor.next()) {
        numbers.add(row[0]);
      }
    }
    assertThat(numbers)
        .containsExactlyInAnyOrderElementsOf(
            LongStream.rangeClosed(1, 45).mapToObj(n -> n % 40).toList());
  }

  @Test
  void readsTheStandardTypes() {
    fixture.execute(
        """
        CREATE TABLE #t (a SMALLINT, b DOUBLE, c BOOLEAN, d DATE, e TIME(3), f TIMESTAMP WITH TIME ZONE, g CLOB, h BLOB, i UUID, j INTERVAL DAY TO HOUR, k INT ARRAY);
        INSERT INTO #t VALUES (-1, 0.1E0, TRUE, DATE '2031-04-09', TIME '11:02:03.250', TIMESTAMP '2031-04-09 22:15:00+05:30', 'é', X'00ff', '6f9619ff-8b86-d011-b42d-00c04fc964ff', INTERVAL '1 2' DAY TO HOUR, ARRAY[1])
        """);
    SourceTable table = table("t");
    assertThat(
            drain(source.read(table, table.columns().subList(0, 10), KeyRange.ALL), 10).getFirst())
        .map(ValueKind::format)
        .containsExactly(
            "-1",
            "0.1",
            "true",
            "2031-04-09",
            "11:02:03.250",
            "2031-04-09T22:15:00+05:30",
            "é",
            "00ff",
            "6f9619ff-8b86-d011-b42d-00c04fc964ff",
            "1 02");
    assertThatThrownBy(() -> rows(table, KeyRange.ALL))
        .hasMessageContaining("cannot read the type INTEGER ARRAY");
  }

  @Test
  void takesAUniqueIndexForAKeyOnlyWhenItHasNoNulls() {
    fixture.execute(
        "CREATE TABLE #sure (a INT NOT NULL, b INT NOT NULL, UNIQUE (b, a)); CREATE TABLE #unsure (a INT UNIQUE, b INT, CONSTRAINT pair FOREIGN KEY (b, a) REFERENCES #sure (b, a) ON DELETE SET NULL)");
    assertThat(table("sure").key()).containsExactly("B", "A");
    assertThat(table("unsure").key()).isEmpty();
    assertThat(table("unsure").foreignKeys())
        .containsExactly(
            new ForeignKey(
                "PAIR",
                "unsure",
                List.of("B", "A"),
                "sure",
                List.of("B", "A"),
                ForeignKey.OnDelete.CHANGE));
  }
}
