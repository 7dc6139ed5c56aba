package dev.tideway.tests.standin;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.hash.Hashing;
import com.google.spanner.v1.Session;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.OffsetDateTime;
import java.util.Collections;
import java.util.HexFormat;
import java.util.Objects;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.h2.api.ErrorCode;
import org.h2.engine.Mode;
import org.h2.value.Value;

/** SQL Server on H2, with a collation that ignores letter case and has the code page 1252. */
public final class SqlServerStandIn extends StandIn {
  private static final int MAX_PARAMETERS = 2098;
  private static final Pattern IDENTITY_INSERT =
      Pattern.compile("SET IDENTITY_INSERT (.*) (ON|OFF)");
  private static final Pattern INSERT =
      Pattern.compile(
          "(?:INSERT|MERGE) INTO (\\[\\w+]\\.\\[(\\w+)]) (?:.*INSERT )?\\(([^)]*)\\) VALUES.*");
  private static final Pattern PAIRS =
      Pattern.compile("\\(([^ (]+) = \\? AND (\\S+) = \\?(?: OR \\1 = \\? AND \\2 = \\?){99,}+\\)");
  private static final ImmutableMap<Integer, Integer> ERRORS =
      ImmutableMap.of(
          ErrorCode.DUPLICATE_KEY_1, 2627,
          ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_PARENT_MISSING_1, 547,
          ErrorCode.REFERENTIAL_INTEGRITY_VIOLATED_CHILD_EXISTS_1, 547,
          ErrorCode.CHECK_CONSTRAINT_VIOLATED_1, 547,
          ErrorCode.NULL_NOT_ALLOWED, 515,
          ErrorCode.VALUE_TOO_LONG_2, 2628);

  static {
    // An identity keeps ahead of every value that is written.
    Mode.getInstance("MSSQLServer").updateSequenceOnManualIdentityInsertion = true;
  }

  public SqlServerStandIn() {
    super(
        "MSSQLServer;DATABASE_TO_UPPER=FALSE;CASE_INSENSITIVE_IDENTIFIERS=TRUE",
        "stand-in/sqlserver.sql",
        "(?:bit|(?:tiny|small|big)?int|decimal|numeric|(?:small)?money|real|float|n?(?:var)?char|n?text|(?:var)?binary|image|rowversion|xml|hierarchyid|sql_variant|sysname|uniqueidentifier|(?:small)?datetime(?:2|offset)?|date|time)(?:\\([^)]*\\))?(?: COLLATE \\w+)?");
  }

  @Override
  protected String database(String url, Properties properties) {
    return url.startsWith("jdbc:sqlserver://")
        ? properties.getProperty("databaseName", "master")
        : null;
  }

  @Override
  protected String storage(String declared) {
    return respell(
        declared,
        "^SYSNAME$",
        "NVARCHAR(128)",
        "^TINYINT",
        "SMALLINT",
        "^N?VARCHAR(\\(\\d+\\))$",
        "VARCHAR_IGNORECASE$1",
        " COLLATE .*",
        "",
        "^(XML|SQL_VARIANT|TEXT)$",
        "VARCHAR",
        "^(IMAGE|HIERARCHYID)$",
        "VARBINARY",
        "^ROWVERSION$",
        "BINARY(8) DEFAULT SECURE_RAND(8) ON UPDATE SECURE_RAND(8)");
  }

  @Override
  protected Session session(Connection h2) {
    AtomicReference<String> numbered = new AtomicReference<>("");
    return (sql, prepared) -> {
      refuse(
          sql,
          " LIMIT \\d|FOR UPDATE|IF NOT EXISTS|BOOLEAN|], [\\w.]*\\[\\w+]\\) (IN|[<>=]+) \\(|^MERGE.*[^;]$");
      if (CharMatcher.is('?').countIn(sql) > MAX_PARAMETERS) {
        throw new SQLException("The incoming request has too many parameters", "S0001", 8003);
      }
      Matcher change = IDENTITY_INSERT.matcher(sql);
      // What a prepared statement sets ends with it.
      if (change.matches() && !prepared) {
        boolean on = change.group(2).equals("ON");
        if (!numbered.getAndSet(on ? change.group(1) : "").isEmpty() && on) {
          throw new SQLException("IDENTITY_INSERT is already ON for another table", "S0001", 8107);
        }
      }
      Matcher insert = INSERT.matcher(sql);
      if (prepared
          && insert.matches()
          && namesIdentity(h2, insert.group(2), insert.group(3))
              != numbered.get().equals(insert.group(1))) {
        throw new SQLException("IDENTITY_INSERT does not fit the columns", "S0001", 544);
      }
      return respell(
          withRowLists(sql),
          "(?s)^(CREATE|ALTER|DROP) TABLE.+",
          "$0" + refill("declared") + refill("foreign_key_columns"),
          "^SET (XACT_ABORT|IDENTITY_INSERT) .*",
          "SET @ignored = 1",
          "\\[((?:[^]]|]])*]](?:[^]]|]])*)]",
          "\"$1\"",
          "]]",
          "]",
          " WITH \\(UPDLOCK, ROWLOCK\\)(.*)",
          "$1 FOR UPDATE",
          " COLLATE \\w++(?!\")",
          "",
          "CAST\\(CAST\\((\\S+) AS nvarchar\\(max\\)\\) AS varbinary\\(max\\)\\)",
          "UTF16($1)",
          "CAST\\((t\\.\\S+) AS varbinary\\(max\\)\\)\\), 2\\)",
          "$1), 2)",
          "\\+ 0x01",
          "|| X'01'",
          "CONVERT\\(varchar\\(34\\), (.+?), 121\\)",
          "FORMATDATETIME($1, 'uuuu-MM-dd HH:mm:ss.SSSSSSS xxx')",
          "CONVERT\\(varchar\\(27\\), (.+?), 121\\)",
          "CAST($1 AS VARCHAR)",
          "DATEPART\\(TZOFFSET, ",
          "OFFSET_MINUTES(",
          "CONVERT\\(datetimeoffset, \\?, 121\\)",
          "CAST(? AS datetimeoffset)",
          "CONVERT\\(time, \\?, 121\\)",
          "CAST(? AS time(7))",
          "CONVERT\\((\\w+), \\?, 121\\)",
          "CAST(? AS $1)",
          "CONVERT\\(varchar\\(64\\), HASHBYTES\\(",
          "TO_HEX(HASHBYTES(",
          "TRY_CAST\\(\\? AS xml\\)",
          "AS_XML(?)",
          "AS hierarchyid",
          "AS varbinary",
          "sys.dm_db_log_stats\\(DB_ID\\(\\)\\)",
          "sys.dm_db_log_stats");
    };
  }

  private static String refill(String table) {
    return "; DELETE FROM sys.%1$s; INSERT INTO sys.%1$s SELECT * FROM sys.%1$s_now"
        .formatted(table);
  }

  /** H2 would scan the table for a chain of ORs. */
  private static String withRowLists(String sql) {
    return PAIRS
        .matcher(sql)
        .replaceAll(chain ->
            "($1, $2) IN ("
                + String.join(
                    ", ",
                    Collections.nCopies(CharMatcher.is('?').countIn(chain.group()) / 2, "(?, ?)"))
                + ")");
  }

  private static boolean namesIdentity(Connection h2, String table, String columns)
      throws SQLException {
    try (PreparedStatement query =
        h2.prepareStatement(
            "SELECT column_name FROM INFORMATION_SCHEMA.columns WHERE table_name = ? AND is_identity = 'YES'")) {
      query.setString(1, table);
      try (ResultSet identity = query.executeQuery()) {
        return identity.next() && columns.contains("[" + identity.getString(1) + "]");
      }
    }
  }

  @Override
  protected SQLException error(SQLException h2) {
    return new SQLException(
        h2.getMessage().replace("Check constraint", "CHECK constraint"),
        "S0001",
        ERRORS.getOrDefault(h2.getErrorCode(), 102));
  }

  /** Half a surrogate pair stays as it is. */
  public static byte[] utf16(String text) {
    if (text == null) {
      return null;
    }
    ByteBuffer bytes = ByteBuffer.allocate(2 * text.length()).order(ByteOrder.LITTLE_ENDIAN);
    bytes.asCharBuffer().put(text);
    return bytes.array();
  }

  public static byte[] hashBytes(String method, Value value) {
    checkArgument(method.equals("SHA2_256"));
    return value.getString() == null
        ? null
        : Hashing.sha256().hashString(value.getTraceSQL(), UTF_8).asBytes();
  }

  public static String toHex(byte[] bytes, int style) {
    checkArgument(style == 2);
    return bytes == null ? null : HexFormat.of().withUpperCase().formatHex(bytes);
  }

  /** The server drops white space between elements. */
  public static String asXml(String text) {
    return text == null ? null : text.replaceAll(">\\s+<", "><");
  }

  public static Integer offsetMinutes(OffsetDateTime time) {
    return time == null ? null : time.getOffset().getTotalSeconds() / 60;
  }

  public static String typeName(int systemType) {
    return systemType == 231 ? "nvarchar" : null;
  }

  public static int idOf(String name) {
    return Objects.hashCode(name);
  }

  public static String quoteName(String name) {
    return "[" + name + "]";
  }

  /** Stands for the functions that ask about the server's state, which here never changes. */
  public static String answer(String... question) {
    String asked = String.join(" ", question);
    return asked.isEmpty()
        ? "db"
        : asked.endsWith("CodePage")
            ? "1252"
            : asked.endsWith("Updateability") ? "READ_WRITE" : "1";
  }

  /** Takes the place of {@link #answer} for a user who may do nothing. */
  public static String denial(String... question) {
    return "0";
  }
}
