package dev.tideway.sources.jdbc;

import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.sql.Types;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Locale;
import java.util.function.UnaryOperator;

/** Timestamps that keep an offset. They travel as text: 2031-04-09 22:15:00.25 +05:30. */
public final class OffsetTimestamps {
  private static final int OFFSET_LENGTH = " +05:30".length();
  private static final int MAX_OFFSET_SECONDS = 14 * 3600;
  private static final DateTimeFormatter TEXT =
      new DateTimeFormatterBuilder()
          .appendPattern("uuuu-MM-dd HH:mm:ss")
          .appendFraction(ChronoField.NANO_OF_SECOND, 1, 9, true)
          .appendPattern(" xxx")
          .toFormatter(Locale.ROOT);

  private OffsetTimestamps() {}

  /**
   * The type, still without the SQL that reads and binds it.
   *
   * @param plain the database's timestamp without a zone, whose limits hold both for the time in
   *     UTC and for the one on the clock
   * @param offset the SQL for a value's offset
   */
  public static JdbcType like(JdbcType plain, UnaryOperator<String> offset) {
    return JdbcType.of(
            ValueKind.TIMESTAMP,
            JdbcType.parsing(text -> parse(text.strip())),
            (statement, at, value) ->
                statement.setString(
                    at,
                    value instanceof OddValue odd ? odd.text() : TEXT.format(withOffset(value))))
        .withNullAs(Types.VARCHAR)
        .keepingOffset()
        .offsetAs(offset)
        .holding(plain.capacity().size(), plain.capacity().places())
        .fitting(value -> fit(plain, value));
  }

  /** An instant, as from a TIMESTAMP in Spanner, has the offset zero. */
  public static OffsetDateTime withOffset(Object value) {
    return value instanceof Instant instant
        ? instant.atOffset(ZoneOffset.UTC)
        : (OffsetDateTime) value;
  }

  private static Object parse(String text) {
    String offset = text.substring(text.length() - OFFSET_LENGTH);
    Object shown = TimeText.timestamp(text, offset);
    return shown instanceof Instant clock
        ? clock.atOffset(ZoneOffset.UTC).withOffsetSameLocal(ZoneOffset.of(offset.strip()))
        : shown;
  }

  private static Object fit(JdbcType plain, Object value) throws ValueException {
    OffsetDateTime time = withOffset(value);
    int seconds = time.getOffset().getTotalSeconds();
    if (seconds % 60 != 0 || Math.abs(seconds) > MAX_OFFSET_SECONDS) {
      throw ValueException.of(value, "has an offset that is not whole minutes within 14 hours");
    }
    for (Instant each : List.of(time.toInstant(), time.toInstant().plusSeconds(seconds))) {
      var _ = plain.fit(each);
    }
    return value;
  }
}
