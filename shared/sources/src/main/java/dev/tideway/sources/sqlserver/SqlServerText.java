package dev.tideway.sources.sqlserver;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.ValueException;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** SQL Server's text and binary types. It compares both as if the shorter value were filled up. */
final class SqlServerText {
  private static final int UTF_8_PAGE = 65_001;

  /** The driver would put U+FFFD for half a surrogate pair, and for what Java's code pages lack. */
  private static final UnaryOperator<String> AS_UTF_16 =
      "CAST(CAST(%s AS nvarchar(max)) AS varbinary(max))"::formatted;

  private static final String SAME_BYTES = "%s + 0x01 = %s + 0x01";

  static final JdbcType TEXT =
      CommonTypes.TEXT
          .selecting(AS_UTF_16)
          .reading(SqlServerText::readUtf16)
          .comparingLoosely()
          .equalWhen((column, value) ->
              SAME_BYTES.formatted(AS_UTF_16.apply(column), AS_UTF_16.apply("?")));

  private static final UnaryOperator<String> AS_BYTES = "CAST(%s AS varbinary(max))"::formatted;

  static final JdbcType BYTES =
      CommonTypes.BYTES
          .comparingLoosely()
          .equalWhen(
              (column, value) -> SAME_BYTES.formatted(AS_BYTES.apply(column), AS_BYTES.apply("?")));

  private SqlServerText() {}

  /** The nchar, nvarchar and ntext types, which count UTF-16 units. */
  static JdbcType national(CatalogRow column) {
    long length = isLong(column) ? Capacity.UNLIMITED : column.number("max_length") / 2;
    return collated(column, length)
        .fitting(value ->
            Fits.text(
                (String) value,
                ((String) value).length(),
                length,
                "UTF-16 units",
                isFixed(column)));
  }

  /** The char, varchar and text types, in their collation's code page. */
  static JdbcType narrow(CatalogRow column) {
    long length = isLong(column) ? Capacity.UNLIMITED : column.number("max_length");
    String collation = column.text("collation_name");
    checkArgument(collation.matches("\\w+"), "No collation: %s", collation);
    long page = column.number("code_page");
    Charset characterSet =
        page == UTF_8_PAGE
            ? UTF_8
            : Stream.of("windows-" + page, "cp" + page)
                .filter(Charset::isSupported)
                .findFirst()
                .map(Charset::forName)
                .orElse(US_ASCII);
    return collated(column, length)
        // Against a Unicode value the column would be compared in another order than it is sorted
        // in.
        .boundAs(
            "CAST(? COLLATE %s AS varchar(%s))"
                .formatted(collation, isLong(column) ? "max" : "8000"))
        .fitting(value -> {
          String text = (String) value;
          if (isTrimmed(column) && text.endsWith(" ")) {
            throw trimmed("a space");
          }
          return Fits.text(
              text,
              Fits.requireCharacters(text, characterSet),
              length,
              "bytes",
              isFixed(column) && !isTrimmed(column));
        });
  }

  static JdbcType binary(CatalogRow column) {
    long length = isLong(column) ? Capacity.UNLIMITED : column.number("max_length");
    return BYTES
        .holding(length, 0)
        .fitting(value -> {
          byte[] bytes = (byte[]) value;
          if (isTrimmed(column) && bytes.length > 0 && bytes[bytes.length - 1] == 0) {
            throw trimmed("a zero byte");
          }
          // The server would cut trailing zeros that exceed the length.
          return bytes.length > length || (isFixed(column) && !isTrimmed(column))
              ? Fits.exactLength(bytes, length)
              : bytes;
        });
  }

  /** A type such as hierarchyid or geography, in the server's own binary form. */
  static JdbcType serialized(String name) {
    return BYTES.selecting(AS_BYTES).boundAs("CAST(? AS " + name + ")");
  }

  private static JdbcType collated(CatalogRow column, long length) {
    return TEXT.holding(length, 0).mergingText(!column.text("collation_name").contains("_BIN"));
  }

  private static boolean isLong(CatalogRow column) {
    return column.number("max_length") < 0 || column.text("base_type").matches("n?text|image");
  }

  private static boolean isFixed(CatalogRow column) {
    return column.text("base_type").matches("n?char|binary");
  }

  private static boolean isTrimmed(CatalogRow column) {
    return !column.flag("is_ansi_padded")
        && !isLong(column)
        && (column.flag("nullable") || !isFixed(column));
  }

  private static ValueException trimmed(String what) {
    return new ValueException(
        "the value ends with " + what + ", which a column made with ANSI_PADDING OFF would strip");
  }

  private static @Nullable Object readUtf16(ResultSet row, int column) throws SQLException {
    byte[] bytes = row.getBytes(column);
    try {
      return bytes == null ? null : UTF_16LE.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      return new Garbled(HexFormat.of().formatHex(bytes), UTF_16LE.name());
    }
  }
}
