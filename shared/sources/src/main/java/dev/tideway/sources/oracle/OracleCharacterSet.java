package dev.tideway.sources.oracle;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import dev.tideway.core.value.Garbled;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * A database's character set, by Oracle's name. Oracle stores bytes that it does not define, and
 * the driver reads them as U+FFFD without an error.
 */
record OracleCharacterSet(String name) {
  static final OracleCharacterSet NATIONAL = new OracleCharacterSet("AL16UTF16");
  private static final char REPLACEMENT = '\uFFFD';

  /** Of one that Java has no sure match for, only ASCII counts as safe. */
  Charset inJava() {
    String inJava =
        switch (name) {
          case "AL32UTF8" -> "UTF-8";
          case "UTF8" -> "CESU-8";
          case "AL16UTF16" -> "UTF-16BE";
          default ->
              name.replaceFirst("^\\w+MSWIN(125\\d)$", "windows-$1")
                  .replaceFirst("^\\w+ISO8859P(\\d+)$", "ISO-8859-$1");
        };
    return inJava.contains("-") && Charset.isSupported(inJava) ? Charset.forName(inJava) : US_ASCII;
  }

  private boolean isUnicode() {
    return name.contains("UTF");
  }

  /** A U+FFFD counts as stored only when the column's bytes spell the very same text. */
  @Nullable Object readText(ResultSet row, int column) throws SQLException {
    String text = row.getString(column);
    if (text == null || !isDoubtful(text)) {
      return text;
    }
    byte[] stored;
    try {
      stored = row.getBytes(column);
    } catch (SQLException aLongCanBeReadOnlyOnce) {
      return garbled(text.getBytes(UTF_8));
    }
    if (stored == null) {
      return garbled(text.getBytes(UTF_8));
    }
    return isUnicode() && Arrays.equals(stored, text.getBytes(inJava())) ? text : garbled(stored);
  }

  /** A Unicode database converts a CLOB when it is written, so a U+FFFD there is what it holds. */
  @Nullable Object readClob(ResultSet row, int column) throws SQLException {
    Object value = OracleLobs.readText(row, column);
    return value instanceof String text && !isUnicode() && isDoubtful(text)
        ? garbled(text.getBytes(UTF_8))
        : value;
  }

  private boolean isDoubtful(String text) {
    return name.equals("US7ASCII")
        ? !CharMatcher.ascii().matchesAllOf(text)
        : text.indexOf(REPLACEMENT) >= 0;
  }

  private Garbled garbled(byte[] bytes) {
    return new Garbled(HexFormat.of().formatHex(bytes), name);
  }
}
