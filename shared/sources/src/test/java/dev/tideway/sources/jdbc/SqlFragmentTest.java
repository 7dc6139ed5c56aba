package dev.tideway.sources.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SqlFragmentTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      commentCharacter = '\0',
      quoteCharacter = '~',
      textBlock =
          """
          true  # 'it''s \\'\\\\'                     # it's '\\
          true  # "Ada"                              # Ada
          false # 'a\\b' || E'\\\\' || 1               # a\\b\\1
          true  # -1.50e1                            # -15.0
          true  # (TRUE)                             # true
          true  # UNHEX('a')                         # 0a
          true  # 0x0A                               # 0a
          true  # b'101'                             # 5
          false # B'101'                             # 101
          false # decode('AP8=', 'base64')           # 00ff
          false # CAST('1' AS bigint)::text          # 1
          false # TIMESTAMP '2024-01-01'::timestamp with time zone # 2024-01-01
          true  # CONVERT_TZ('2024-07-01T00:00:00.5', '+0:00', 'Europe/Berlin') # 2024-07-01 02:00:00.5
          """)
  void hasThisValue(boolean mysql, String fragment, String value) throws ValueException {
    assertThat(ValueKind.format(SqlFragment.evaluate(fragment, mysql))).isEqualTo(value);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "Ada",
        "6*7",
        "'a",
        "'a'; DROP TABLE t",
        "NOW()",
        "other_column",
        "'a' 'b'",
        "CAST(1.5 AS DECIMAL(2,0))",
        "UNHEX('zz')",
        "UNHEX(1)",
        "((((((((((((((((((((((1))))))))))))))))))))))"
      })
  void isRefused(String fragment) {
    assertThatThrownBy(() -> SqlFragment.evaluate(fragment, true))
        .isInstanceOf(ValueException.class);
  }

  @Test
  void nullIsNull() throws ValueException {
    assertThat(SqlFragment.evaluate(" null ", false)).isNull();
  }
}
