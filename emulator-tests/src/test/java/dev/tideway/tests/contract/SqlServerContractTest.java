package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.value.Garbled;
import dev.tideway.tests.standin.Vendor;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SqlServerContractTest extends VendorContract {
  @Override
  protected SqlFixture newFixture() throws SQLException {
    return SqlFixture.of(
        Vendor.SQLSERVER,
        new SqlFixture.Spelling(
            "bigint", "nvarchar(40)", "datetime2(6)", "varbinary(40)", "bigint IDENTITY"));
  }

  @Override
  protected String unreadableType() {
    return "sql_variant";
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          bit | true | 1 | true |
          tinyint | true | 255 | 255 | 256;-1
          int | true | -2147483648 | -2147483648 | 2147483648
          decimal(38,10) | true | 0.5 | 0.5000000000 | 0.00000000001
          money | true | 922337203685477.5807 | 922337203685477.5807 | 922337203685477.5808;0.00001
          smallmoney | true | -214748.3648 | -214748.3648 | 214748.3648
          real | true | 0.5 | 0.5 | NaN;1E-40
          float | true | 0.1 | 0.1 | Infinity
          varchar(3) | true | 'é€' | é€ | 潮;ā;abcd
          char(3) | true | 'a' | `a  ` | abcd
          nvarchar(3) | true | N'a🌊' | a🌊 | 🌊🌊
          nvarchar(max) | false | N'' | `` |
          sysname NULL | false | N'潮' | 潮 |
          text | false | 'é' | é | 潮
          binary(2) | true | 0x0100 | 0100 | 01
          varbinary(2) | true | 0x00 | 00 | 010000
          image | false | 0x00ff | 00ff |
          xml | false | '<a><b/></a>' | <a><b/></a> |
          hierarchyid | true | 0x58 | 58 |
          uniqueidentifier | true | '6F9619FF-8B86-D011-B42D-00C04FC964FF' | 6f9619ff-8b86-d011-b42d-00c04fc964ff | 6F9619FF-8B86-D011-B42D-00C04FC964FF;x
          date | true | '0001-01-01' | 0001-01-01 |
          time(3) | true | '23:59:50.250' | 23:59:50.25 | 24:00:00;01:02:03.0001
          datetime | true | '1986-01-01T00:05:00.003' | 1986-01-01T00:05:00.003Z | 2031-04-09T22:15:00.001Z;1752-12-31T00:00:00Z
          smalldatetime | true | '2079-06-06T23:59:00' | 2079-06-06T23:59:00Z | 2031-04-09T22:15:01Z;2079-06-07T00:00:00Z
          datetime2 | true | '1582-10-10T01:02:03.1234567' | 1582-10-10T01:02:03.1234567Z | 2031-04-09T22:15:00.00000001Z
          datetimeoffset(2) | true | '2031-04-09T22:15:00.25+05:30' | 2031-04-09T22:15:00.25+05:30 | 2031-04-09T16:45:00.251Z;2031-04-09T16:45:00+14:01;0001-01-01T00:00:00+01:00
          """)
  void keepsATypesValues(
      String declared, boolean keyed, String literal, String text, String refused)
      throws Exception {
    assertType(declared, keyed, literal, text, refused);
  }

  @Test
  void keepsAnOffsetThatHasNotChanged() throws Exception {
    assertKeepsOffsets("datetimeoffset(3)", "'2031-04-09T22:15:00+05:30'");
  }

  @Test
  void resumesInTheServersOrderOfIdentifiers() {
    fixture.execute("CREATE TABLE #t (#id uniqueidentifier PRIMARY KEY)");
    Stream.of(
            "ffffffff-0000-0000-0000-000000000001",
            "00000000-0000-0000-0000-000000000002",
            "80000000-0000-0000-ffff-000000000001")
        .forEach(id -> fixture.execute("INSERT INTO #t VALUES ('" + id + "')"));
    assertResumes(table("t"), 3);
  }

  @Test
  void leavesARowVersionToTheServer() throws Exception {
    fixture.execute("CREATE TABLE #t (#id $long PRIMARY KEY, #body $text, #version rowversion)");
    SourceTable table = table("t");
    assertThat(table.column("version").generated()).isTrue();
    for (String body : List.of("a", "b")) {
      commit(transaction -> transaction.upsert(table, List.of(row(table, 1L, body, new byte[8]))));
    }
    assertThat(rows(table, KeyRange.ALL).getFirst())
        .startsWith(1L, "b")
        .last()
        .isNotEqualTo(new byte[8]);
  }

  @Test
  void rejectsADocumentThatTheServerWouldRespell() throws Exception {
    fixture.execute("CREATE TABLE #t (#id $long PRIMARY KEY, #doc xml)");
    SourceTable table = table("t");
    commit(transaction ->
        assertThat(
                objection(
                    transaction,
                    () -> transaction.upsert(table, List.of(row(table, 1L, "<a> <b/></a>")))))
            .hasMessageContaining("as it was written"));
    assertThat(rows(table, KeyRange.ALL)).isEmpty();
  }

  @Test
  void halfASurrogatePairIsNoText() {
    fixture.execute("CREATE TABLE #t (#v nvarchar(9)); INSERT INTO #t VALUES (LEFT(N'🌊', 1))");
    assertThat(rows(table("t"), KeyRange.ALL))
        .containsExactly(List.of(new Garbled("3cd8", "UTF-16LE")));
  }

  @Test
  void advancesTheSequenceOfADefault() throws Exception {
    fixture.execute(
        "CREATE SEQUENCE #numbers START WITH 5 INCREMENT BY 10; CREATE TABLE #orders (#id $long DEFAULT NEXT VALUE FOR #numbers PRIMARY KEY, #buyer $text)");
    assertAdvances("orders");
    assertThat(fixture.query("SELECT NEXT VALUE FOR #numbers")).containsExactly("1015");
  }
}
