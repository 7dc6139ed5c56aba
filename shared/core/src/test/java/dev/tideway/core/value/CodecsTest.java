package dev.tideway.core.value;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Sets;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class CodecsTest {
  private static Codec codec(ValueKind kind, SpannerType type) {
    return Codecs.between(kind, type).orElseThrow();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INTEGER   | -9223372036854775808           | INT64      | -9223372036854775808
          INTEGER   | 1                              | BOOL       | true
          INTEGER   | 9007199254740992               | FLOAT64    | 9.007199254740992E15
          DECIMAL   | 4.50                           | STRING     | 4.50
          DECIMAL   | 0.00000001                     | NUMERIC    | 0.00000001
          DECIMAL   | 0.1234567891                   | PG_NUMERIC | 0.1234567891
          DECIMAL   | 0.1                            | FLOAT64    | 0.1
          FLOAT32   | 45.56                          | FLOAT64    | 45.56
          FLOAT64   | NaN                            | FLOAT64    | NaN
          FLOAT64   | -0.0                           | STRING     | -0.0
          TEXT      | cafe                           | BYTES      | Y2FmZQ==
          BYTES     | 00ff                           | STRING     | 00ff
          JSON      | {"n": 9007199254740993}        | JSON       | {"n": 9007199254740993}
          DATE      | 2024-02-29                     | STRING     | 2024-02-29
          DATE      | 0001-01-01                     | TIMESTAMP  | 0001-01-01T00:00:00Z
          TIMESTAMP | 1969-12-31T23:59:59.05Z        | TIMESTAMP  | 1969-12-31T23:59:59.05Z
          TIMESTAMP | 9999-12-31T23:59:59.999999999Z | STRING     | 9999-12-31T23:59:59.999999999Z
          """)
  void goesThereAndBack(ValueKind kind, String value, SpannerType type, String wire)
      throws ValueException {
    Object encoded = codec(kind, type).toWire(kind.parse(value));

    assertThat(String.valueOf(encoded)).isEqualTo(wire);
    assertThat(ValueKind.format(codec(kind, type).fromWire(encoded))).isEqualTo(value);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INTEGER   | 2                               | BOOL    | neither 0 nor 1
          INTEGER   | -1                              | BOOL    | neither 0 nor 1
          INTEGER   | 9007199254740993                | FLOAT64 | rounded
          INTEGER   | 16777217                        | FLOAT32 | rounded
          DECIMAL   | 9223372036854775808             | INT64   | not a whole number
          DECIMAL   | 1.5                             | INT64   | not a whole number
          DECIMAL   | 0.0000000001                    | NUMERIC | 10 decimal places
          DECIMAL   | 100000000000000000000000000000  | NUMERIC | 29 digits
          DECIMAL   | 0.12345678901234567890          | FLOAT64 | rounded
          FLOAT64   | 0.123456789                     | FLOAT32 | rounded
          FLOAT64   | 1e300                           | FLOAT32 | rounded
          FLOAT64   | NaN                             | NUMERIC | not a finite number
          TEXT      | 007                             | INT64   | cannot be read
          JSON      | {"a": 1, "a": 2}                | JSON    | Duplicate
          JSON      | [0.12345678901234567890]        | JSON    | rounded
          JSON      | [18446744073709551617]          | JSON    | rounded
          DATE      | +10000-01-01                    | DATE    | years 1 to 9999
          TIMESTAMP | 2024-02-29T00:00:01Z            | DATE    | time of day
          """)
  void refusesToChangeAValue(ValueKind kind, String value, SpannerType type, String reason)
      throws ValueException {
    Object parsed = kind.parse(value);

    assertThatThrownBy(() -> codec(kind, type).toWire(parsed))
        .isInstanceOf(ValueException.class)
        .hasMessageContaining(reason);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INTEGER | STRING | 6*7
          INTEGER | STRING | +7
          DECIMAL | STRING | 1e999999999
          BOOLEAN | STRING | yes
          BOOLEAN | INT64  | 2
          TEXT    | BYTES  | /w==
          DATE    | STRING | 2023-02-29
          """)
  void refusesToCoerceOnTheWayBack(ValueKind kind, SpannerType type, String wire) {
    assertThatThrownBy(() -> codec(kind, type).fromWire(wire)).isInstanceOf(ValueException.class);
  }

  @Test
  void onlyAStringHoldsAnOddValue() throws ValueException {
    Object zero = TimeText.date("0000-00-00");

    assertThat(codec(ValueKind.DATE, SpannerType.STRING).toWire(zero)).isEqualTo("0000-00-00");
    assertThatThrownBy(() -> codec(ValueKind.DATE, SpannerType.DATE).toWire(zero))
        .hasMessageContaining("0000-00-00");
  }

  @ParameterizedTest
  @EnumSource(value = ValueKind.class, names = "JSON", mode = EnumSource.Mode.EXCLUDE)
  void whateverAnyPairAcceptsComesBackEqual(ValueKind kind) throws ValueException {
    Random random = new Random(kind.name().hashCode());
    int accepted = 0;
    // Text that is read as a float or a boolean comes back in their own spelling.
    Set<SpannerType> respelled =
        kind == ValueKind.TEXT
            ? Set.of(SpannerType.FLOAT32, SpannerType.FLOAT64, SpannerType.BOOL)
            : Set.of();
    for (SpannerType type : Sets.difference(Codecs.targets(kind), respelled)) {
      for (int i = 0; i < 2000; i++) {
        Object value = any(kind, random);
        Object wire;
        try {
          wire = codec(kind, type).toWire(value);
        } catch (ValueException refused) {
          continue;
        }
        accepted++;
        assertThat(RowKey.of(new Object[] {codec(kind, type).fromWire(wire)}, 1))
            .as("%s through %s", value, type)
            .isEqualTo(RowKey.of(new Object[] {value}, 1));
      }
    }
    assertThat(accepted).isGreaterThanOrEqualTo(4000);
  }

  private static Object any(ValueKind kind, Random random) {
    long number = random.nextLong() >> random.nextInt(64);
    return switch (kind) {
      case INTEGER -> number;
      case DECIMAL -> BigDecimal.valueOf(number, random.nextInt(14) - 2);
      case FLOAT32 -> random.nextBoolean() ? Float.intBitsToFloat(random.nextInt()) : number / 100f;
      case FLOAT64 ->
          random.nextBoolean() ? Double.longBitsToDouble(random.nextLong()) : number / 100.0;
      case BOOLEAN -> random.nextBoolean();
      case TEXT, JSON ->
          random.nextBoolean()
              ? Long.toString(number)
              : Character.toString(random.nextInt(0xD000)) + "😀";
      case BYTES, BITS -> Longs.toByteArray(number);
      case DATE -> LocalDate.ofEpochDay(random.nextInt(3_600_000) - 719_162);
      case TIMESTAMP ->
          Instant.ofEpochSecond(
              random.nextLong(-62_135_596_800L, 253_402_300_800L), random.nextInt(1_000_000_000));
    };
  }
}
