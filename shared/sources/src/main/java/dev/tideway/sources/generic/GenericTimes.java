package dev.tideway.sources.generic;

import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.JdbcType;
import dev.tideway.sources.jdbc.OffsetTimestamps;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Dates and timestamps, through java.time where the driver knows it. For an older one they go
 * through a calendar in UTC, as this machine's zone would move times that its clocks skipped.
 */
final class GenericTimes {
  private static final JdbcType ZONED =
      JdbcType.of(
          ValueKind.TIMESTAMP,
          (row, at) -> row.getObject(at, OffsetDateTime.class),
          (statement, at, value) -> statement.setObject(at, OffsetTimestamps.withOffset(value)));

  static final JdbcType WITH_OFFSET = ZONED.keepingOffset();

  /** For a type whose offset is only that of the session. */
  static final JdbcType INSTANT =
      ZONED.reading((row, at) ->
          Optional.ofNullable(row.getObject(at, OffsetDateTime.class))
              .map(OffsetDateTime::toInstant)
              .orElse(null));

  private GenericTimes() {}

  static JdbcType date() {
    return either(
        ValueKind.DATE,
        (row, at) -> row.getObject(at, LocalDate.class),
        (row, at) ->
            Optional.ofNullable(row.getDate(at, utc()))
                .map(date ->
                    LocalDate.ofInstant(Instant.ofEpochMilli(date.getTime()), ZoneOffset.UTC))
                .orElse(null),
        PreparedStatement::setObject,
        (statement, at, value) ->
            statement.setDate(
                at,
                new java.sql.Date(
                    ((LocalDate) value).atStartOfDay(ZoneOffset.UTC).toInstant().toEpochMilli()),
                utc()));
  }

  static JdbcType wallClock() {
    return either(
            ValueKind.TIMESTAMP,
            (row, at) ->
                Optional.ofNullable(row.getObject(at, LocalDateTime.class))
                    .map(time -> time.toInstant(ZoneOffset.UTC))
                    .orElse(null),
            (row, at) ->
                Optional.ofNullable(row.getTimestamp(at, utc()))
                    .map(Timestamp::toInstant)
                    .orElse(null),
            (statement, at, value) ->
                statement.setObject(at, LocalDateTime.ofInstant((Instant) value, ZoneOffset.UTC)),
            (statement, at, value) ->
                statement.setTimestamp(at, Timestamp.from((Instant) value), utc()))
        .withoutZone();
  }

  private static JdbcType either(
      ValueKind kind,
      JdbcType.Reader reader,
      JdbcType.Reader oldReader,
      JdbcType.Binder binder,
      JdbcType.Binder oldBinder) {
    AtomicBoolean old = new AtomicBoolean();
    return JdbcType.of(
        kind,
        (row, at) -> {
          try {
            return (old.get() ? oldReader : reader).read(row, at);
          } catch (SQLException | AbstractMethodError unknownToTheDriver) {
            Object value = oldReader.read(row, at);
            old.set(true);
            return value;
          }
        },
        (statement, at, value) -> {
          try {
            binder.bind(statement, at, value);
          } catch (SQLException unknownToTheDriver) {
            oldBinder.bind(statement, at, value);
          }
        });
  }

  /** Gregorian all the way back, as java.time is. */
  private static Calendar utc() {
    return GregorianCalendar.from(Instant.EPOCH.atZone(ZoneOffset.UTC));
  }
}
