package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.data.ByteUtils;
import com.google.common.base.CharMatcher;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Bytes;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Numbers;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoField;
import java.util.HexFormat;
import java.util.UUID;

/** Conversions of single values, which refuse what Cassandra would not keep. */
final class Scalars {
  static final Codec TWOS_COMPLEMENT =
      new Codec(
              value ->
                  value instanceof BigDecimal number
                      ? number.toBigInteger().toByteArray()
                      : refuse(value, "is no integer"),
              value ->
                  ((byte[]) value).length > 0
                      ? new BigDecimal(new BigInteger((byte[]) value))
                      : refuse("An empty value", "is no integer"))
          .then(Codecs.between(ValueKind.BYTES, SpannerType.BYTES).orElseThrow());

  private static final int IPV4_BYTES = 4;
  private static final String MAPPED_PREFIX = "00000000000000000000ffff";

  private Scalars() {}

  private static Object refuse(Object value, String complaint) throws ValueException {
    throw ValueException.of(value, complaint);
  }

  static Object ascii(Object text) throws ValueException {
    return CharMatcher.ascii().matchesAllOf((String) text) ? text : refuse(text, "is not ASCII");
  }

  static Object bytes(Object cell) {
    return ByteUtils.getArray((ByteBuffer) cell);
  }

  /** 1E+2000000000 takes a few bytes, and all of its digits would take gigabytes. */
  static Object printable(Object decimal) {
    int scale = ((BigDecimal) decimal).scale();
    return scale < -Numbers.MAX_INTEGER_DIGITS || scale > Numbers.MAX_SCALE
        ? new OddValue(decimal.toString())
        : decimal;
  }

  static Object whole(Object decimal) throws ValueException {
    return Numbers.requireDigits((BigDecimal) decimal, Numbers.MAX_INTEGER_DIGITS, 0)
        .toBigInteger();
  }

  static Object uuid(Object text) throws ValueException {
    return UUID.fromString((String) Codecs.UUID_TEXT.apply(text));
  }

  static Object timeUuid(Object text) throws ValueException {
    UUID uuid = (UUID) uuid(text);
    return uuid.version() == 1 ? uuid : refuse(text, "is not a UUID of version 1");
  }

  static Object addressText(Object cell) {
    byte[] bytes = (byte[]) bytes(cell);
    try {
      return bytes.length == 0
          ? ""
          : (bytes.length > IPV4_BYTES && InetAddress.getByAddress(bytes) instanceof Inet4Address
                  ? "::ffff:"
                  : "")
              + InetAddresses.toAddrString(InetAddress.getByAddress(bytes));
    } catch (UnknownHostException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** The copy template writes a slash before it. */
  static Object address(Object value) throws ValueException {
    String text = ((String) value).replaceFirst("^/", "");
    if (text.contains("%") || !InetAddresses.isInetAddress(text)) {
      return refuse(value, "is not an IP address");
    }
    byte[] bytes = InetAddresses.forString(text).getAddress();
    return ByteBuffer.wrap(
        text.contains(":") && bytes.length == IPV4_BYTES
            ? Bytes.concat(HexFormat.of().parseHex(MAPPED_PREFIX), bytes)
            : bytes);
  }

  static Object date(Object date) throws ValueException {
    long day = ((LocalDate) date).toEpochDay();
    return day == (int) day ? date : refuse(date, "is outside the years that a date holds");
  }

  static Object milliseconds(Object value) throws ValueException {
    Instant instant = (Instant) value;
    TimeText.requireDigits(value, instant.get(ChronoField.NANO_OF_SECOND), 3);
    return instant.isBefore(Instant.ofEpochMilli(Long.MIN_VALUE))
            || instant.isAfter(Instant.ofEpochMilli(Long.MAX_VALUE))
        ? refuse(value, "is outside the years that a timestamp holds")
        : value;
  }

  /** Without a zone it is UTC, and without a time, midnight. */
  static Object parseTimestamp(Object value) throws ValueException {
    String text = ((String) value).replace(' ', 'T');
    return ValueKind.TIMESTAMP.parse(
        !text.contains("T")
            ? text + "T00:00:00Z"
            : text.matches(".*T[\\d:.]+") ? text + "Z" : text);
  }

  static Object timeOfDay(Object nanos) throws ValueException {
    return ChronoField.NANO_OF_DAY.range().isValidValue((Long) nanos)
        ? LocalTime.ofNanoOfDay((Long) nanos)
        : refuse(nanos, "is not a time of day in nanoseconds");
  }

  /** Nanoseconds since midnight, or a clock's reading. */
  static Object parseTime(Object value) throws ValueException {
    String text = (String) value;
    try {
      return text.contains(":")
          ? (Object) LocalTime.parse(text).toNanoOfDay()
          : ValueKind.INTEGER.parse(text);
    } catch (DateTimeException e) {
      return refuse(text, "is not a time of day");
    }
  }
}
