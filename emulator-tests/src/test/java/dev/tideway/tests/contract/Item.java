package dev.tideway.tests.contract;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;

/**
 * A row of the table that the contract works on. Its key is a 64-bit integer and a text of up to 40
 * characters. Then come a decimal of 12 digits with 2 places, a timestamp of at least milliseconds
 * and up to 40 bytes, which may all be NULL.
 */
public record Item(long shelf, String label, BigDecimal amount, Instant seen, String payloadHex) {
  public static final ImmutableList<String> COLUMNS =
      ImmutableList.of("shelf", "label", "amount", "seen", "payload");

  public Item {
    amount = amount == null ? null : amount.setScale(2, RoundingMode.UNNECESSARY);
  }

  static Item bare(long shelf, String label) {
    return new Item(shelf, label, null, null, null);
  }

  /** Seven to a shelf, so that ranges end within one. */
  static List<Item> many(int count) {
    return IntStream.range(0, count)
        .mapToObj(i ->
            new Item(
                i / 7 - 3,
                "item " + i,
                BigDecimal.valueOf(i, 2),
                Instant.ofEpochSecond(i * 86_399L),
                "%04x".formatted(i)))
        .toList();
  }

  /** Values that are easily changed on the way. */
  static List<Item> awkward() {
    return List.of(
        new Item(
            -999_999_999_999_999_999L,
            "it's \\ \"?\" --",
            new BigDecimal("-9999999999.99"),
            Instant.parse("1969-12-31T23:59:59.999Z"),
            "00ff00"),
        new Item(
            999_999_999_999_999_999L,
            "潮汐 é 🌊",
            new BigDecimal("9999999999.99"),
            Instant.parse("9999-12-31T23:59:59.999Z"),
            "27"),
        // The tests' time zone skipped this minute.
        new Item(0, "gap", new BigDecimal("0.10"), Instant.parse("1986-01-01T00:05:00Z"), "5c"),
        bare(0, "nothing"));
  }

  /** From source values, in the order of the columns. */
  public static Item of(List<?> values) {
    return new Item(
        (Long) values.getFirst(),
        (String) values.get(1),
        (BigDecimal) values.get(2),
        (Instant) values.get(3),
        values.get(4) == null ? null : HexFormat.of().formatHex((byte[]) values.get(4)));
  }

  public List<Object> values() {
    return Arrays.asList(
        shelf,
        label,
        amount,
        seen,
        payloadHex == null ? null : HexFormat.of().parseHex(payloadHex));
  }

  Object[] key() {
    return new Object[] {shelf, label};
  }
}
