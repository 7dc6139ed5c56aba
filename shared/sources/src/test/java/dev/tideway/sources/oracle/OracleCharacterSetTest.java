package dev.tideway.sources.oracle;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.tideway.core.value.Garbled;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OracleCharacterSetTest {
  /** The driver's text has a question mark here for U+FFFD. Without bytes, it is a LONG. */
  @ParameterizedTest
  @CsvSource({
    "AL32UTF8, aé, 61c3a9, aé",
    "AL32UTF8, a?, 61efbfbd, a?",
    "AL32UTF8, a?, 61ff, 0x61ff",
    "AL32UTF8, ??, efbfbdff, 0xefbfbdff",
    "AL32UTF8, ?, , 0xefbfbd",
    "AL16UTF16, ?, d83c, 0xd83c",
    "AL16UTF16, ?, fffd, ?",
    "WE8MSWIN1252, ?, 81, 0x81",
    "US7ASCII, é, e9, 0xe9"
  })
  void bytesThatTheCharacterSetLacksAreNoText(
      String name, String text, @Nullable String bytes, String expected) throws SQLException {
    ResultSet row =
        Reflection.newProxy(
            ResultSet.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("getString")) {
                return text.replace('?', '\uFFFD');
              }
              if (bytes == null) {
                throw new SQLException("Stream has already been closed");
              }
              return HexFormat.of().parseHex(bytes);
            });
    assertThat(new OracleCharacterSet(name).readText(row, 1))
        .isEqualTo(
            expected.startsWith("0x")
                ? new Garbled(expected.substring(2), name)
                : expected.replace('?', '\uFFFD'));
  }
}
