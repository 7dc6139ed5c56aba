package dev.tideway.sources.oracle;

import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.JdbcType;
import java.io.ByteArrayInputStream;
import java.io.StringReader;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import org.jspecify.annotations.Nullable;

/**
 * Oracle's large objects. Unlike its other types they can be empty, but only when bound as an
 * object.
 */
final class OracleLobs {
  private static final String SAME = "DBMS_LOB.COMPARE(%s, %s) = 0";

  static final JdbcType CLOB =
      JdbcType.of(ValueKind.TEXT, OracleLobs::readText, OracleLobs::bindText)
          .withNullAs(Types.CLOB)
          .equalWhen(SAME::formatted)
          .large();
  static final JdbcType NCLOB =
      JdbcType.of(ValueKind.TEXT, OracleLobs::readText, OracleLobs::bindNationalText)
          .withNullAs(Types.NCLOB)
          .equalWhen(SAME::formatted)
          .large();
  static final JdbcType BLOB =
      JdbcType.of(ValueKind.BYTES, OracleLobs::readBytes, OracleLobs::bindBytes)
          .withNullAs(Types.BLOB)
          .equalWhen(SAME::formatted)
          .large();

  static final JdbcType JSON =
      JdbcType.of(ValueKind.JSON, OracleLobs::readText, OracleLobs::bindText)
          .withNullAs(Types.CLOB)
          .large()
          .selecting("JSON_SERIALIZE(%s RETURNING CLOB)"::formatted)
          .equalWhen("JSON_EQUAL(%s, %s)"::formatted)
          // It keeps numbers as NUMBER does.
          .respelled();

  static final JdbcType XML =
      CLOB.selecting("XMLSERIALIZE(CONTENT %s AS CLOB)"::formatted)
          .unwritable(
              "is an XMLTYPE, which Oracle would not give back as it was written. Make it a CLOB, or leave it out of Spanner");

  private OracleLobs() {}

  static @Nullable Object readText(ResultSet row, int column) throws SQLException {
    Clob lob = row.getClob(column);
    if (lob == null) {
      return null;
    }
    try {
      return lob.length() == 0 ? "" : lob.getSubString(1, Math.toIntExact(lob.length()));
    } finally {
      lob.free();
    }
  }

  private static @Nullable Object readBytes(ResultSet row, int column) throws SQLException {
    Blob lob = row.getBlob(column);
    if (lob == null) {
      return null;
    }
    try {
      return lob.length() == 0 ? new byte[0] : lob.getBytes(1, Math.toIntExact(lob.length()));
    } finally {
      lob.free();
    }
  }

  private static void bindText(PreparedStatement statement, int at, Object value)
      throws SQLException {
    if (value.equals("")) {
      statement.setClob(at, statement.getConnection().createClob());
    } else {
      statement.setClob(at, new StringReader((String) value));
    }
  }

  private static void bindNationalText(PreparedStatement statement, int at, Object value)
      throws SQLException {
    if (value.equals("")) {
      statement.setNClob(at, statement.getConnection().createNClob());
    } else {
      statement.setNClob(at, new StringReader((String) value));
    }
  }

  private static void bindBytes(PreparedStatement statement, int at, Object value)
      throws SQLException {
    if (((byte[]) value).length == 0) {
      statement.setBlob(at, statement.getConnection().createBlob());
    } else {
      statement.setBlob(at, new ByteArrayInputStream((byte[]) value));
    }
  }
}
