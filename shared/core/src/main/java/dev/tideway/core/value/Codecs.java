package dev.tideway.core.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableTable;
import com.google.common.primitives.Longs;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/** Which kinds of source value go into which Spanner types, and how. */
public final class Codecs {
  /** Passes only the one spelling of a UUID that stores give back. */
  public static final Codec.Step UUID_TEXT = WireCodecs.UUID.encode();

  private static final Codec INTEGER_AS_DECIMAL =
      new Codec(
          value -> BigDecimal.valueOf((Long) value),
          value -> Numbers.exactLong((BigDecimal) value));
  private static final Codec INTEGER_AS_BOOLEAN =
      new Codec(Codecs::zeroOrOne, value -> (Boolean) value ? 1L : 0L);
  private static final Codec INTEGER_AS_DOUBLE =
      new Codec(value -> exactly((Long) value), value -> whole((Double) value));
  private static final Codec DECIMAL_AS_DOUBLE =
      new Codec(
          value -> Numbers.exactDouble((BigDecimal) value),
          value -> Numbers.finiteDecimal((Double) value));
  private static final Codec FLOAT_AS_DOUBLE =
      new Codec(value -> Numbers.widen((Float) value), value -> Numbers.exactFloat((Double) value));
  private static final Codec DOUBLE_AS_FLOAT =
      new Codec(value -> Numbers.narrow((Double) value), value -> Numbers.widen((Float) value));
  private static final Codec INTEGER_AS_FLOAT =
      new Codec(value -> exactFloat((Long) value), value -> whole((Float) value));
  private static final Codec TEXT_AS_BYTES =
      new Codec(value -> ((String) value).getBytes(UTF_8), Codecs::utf8);
  private static final Codec BITS_AS_INTEGER =
      new Codec(
          value -> new BigInteger(1, (byte[]) value).longValue(),
          value -> Longs.toByteArray((Long) value));
  private static final Codec DATE_AS_TIMESTAMP =
      new Codec(
          value -> ((LocalDate) value).atStartOfDay(ZoneOffset.UTC).toInstant(), Codecs::midnight);

  private static final Codec AS_INSTANT =
      new Codec(
          value -> value instanceof OffsetDateTime time ? time.toInstant() : value, value -> value);
  private static final Codec INTEGER_AS_BYTES =
      new Codec(value -> BigInteger.valueOf((Long) value).toByteArray(), Codecs::twosComplement);
  private static final Codec TEXT_AS_BOOLEAN = new Codec(Codecs::yesOrNo, Object::toString);
  private static final Codec BYTES_AS_UUID =
      new Codec(Codecs::uuid, text -> HexFormat.of().parseHex(((String) text).replace("-", "")));

  /** A UUID's text as its sixteen bytes. */
  public static final Codec UUID_AS_BYTES = reversed(BYTES_AS_UUID).then(WireCodecs.BYTES);

  private static final ImmutableTable<ValueKind, SpannerType, Codec> PAIRS = pairs();

  private Codecs() {}

  public static Optional<Codec> between(ValueKind kind, SpannerType type) {
    return Optional.ofNullable(PAIRS.get(kind, type)).map(codec -> guardOddValues(codec, type));
  }

  /** The Spanner types that a kind can go into. */
  public static Set<SpannerType> targets(ValueKind kind) {
    return PAIRS.row(kind).keySet();
  }

  private static ImmutableTable<ValueKind, SpannerType, Codec> pairs() {
    var pairs = ImmutableTable.<ValueKind, SpannerType, Codec>builder();
    pairs.put(ValueKind.INTEGER, SpannerType.INT64, WireCodecs.INT64);
    pairs.put(ValueKind.INTEGER, SpannerType.BOOL, INTEGER_AS_BOOLEAN);
    pairs.put(
        ValueKind.DECIMAL, SpannerType.INT64, reversed(INTEGER_AS_DECIMAL).then(WireCodecs.INT64));
    pairs.put(ValueKind.BOOLEAN, SpannerType.BOOL, Codec.IDENTITY);
    pairs.put(
        ValueKind.BOOLEAN, SpannerType.INT64, reversed(INTEGER_AS_BOOLEAN).then(WireCodecs.INT64));
    Map.of(
            ValueKind.INTEGER,
            INTEGER_AS_DECIMAL,
            ValueKind.DECIMAL,
            Codec.IDENTITY,
            ValueKind.FLOAT32,
            FLOAT_AS_DOUBLE.then(reversed(DECIMAL_AS_DOUBLE)),
            ValueKind.FLOAT64,
            reversed(DECIMAL_AS_DOUBLE))
        .forEach((kind, asDecimal) -> {
          pairs.put(kind, SpannerType.NUMERIC, asDecimal.then(WireCodecs.NUMERIC));
          pairs.put(kind, SpannerType.PG_NUMERIC, asDecimal.then(WireCodecs.PG_NUMERIC));
        });
    pairs.put(ValueKind.FLOAT32, SpannerType.FLOAT32, WireCodecs.FLOAT32);
    pairs.put(ValueKind.FLOAT32, SpannerType.FLOAT64, FLOAT_AS_DOUBLE.then(WireCodecs.FLOAT64));
    pairs.put(ValueKind.INTEGER, SpannerType.FLOAT64, INTEGER_AS_DOUBLE.then(WireCodecs.FLOAT64));
    pairs.put(ValueKind.INTEGER, SpannerType.FLOAT32, INTEGER_AS_FLOAT.then(WireCodecs.FLOAT32));
    Map.of(ValueKind.DECIMAL, DECIMAL_AS_DOUBLE, ValueKind.FLOAT64, Codec.IDENTITY)
        .forEach((kind, asDouble) -> {
          pairs.put(kind, SpannerType.FLOAT64, asDouble.then(WireCodecs.FLOAT64));
          pairs.put(
              kind, SpannerType.FLOAT32, asDouble.then(DOUBLE_AS_FLOAT).then(WireCodecs.FLOAT32));
        });
    for (ValueKind kind : List.of(ValueKind.TEXT, ValueKind.JSON)) {
      pairs.put(kind, SpannerType.JSON, WireCodecs.JSON);
      pairs.put(kind, SpannerType.PG_JSONB, WireCodecs.PG_JSONB);
      pairs.put(kind, SpannerType.BYTES, TEXT_AS_BYTES.then(WireCodecs.BYTES));
    }
    pairs.put(ValueKind.TEXT, SpannerType.UUID, WireCodecs.UUID);
    pairs.put(
        ValueKind.TEXT,
        SpannerType.INT64,
        reversed(asText(ValueKind.INTEGER)).then(WireCodecs.INT64));
    pairs.put(
        ValueKind.TEXT,
        SpannerType.NUMERIC,
        reversed(asText(ValueKind.DECIMAL)).then(WireCodecs.NUMERIC));
    pairs.put(
        ValueKind.TEXT,
        SpannerType.PG_NUMERIC,
        reversed(asText(ValueKind.DECIMAL)).then(WireCodecs.PG_NUMERIC));
    pairs.put(
        ValueKind.TEXT,
        SpannerType.FLOAT32,
        reversed(asText(ValueKind.FLOAT32)).then(WireCodecs.FLOAT32));
    pairs.put(
        ValueKind.TEXT,
        SpannerType.FLOAT64,
        reversed(asText(ValueKind.FLOAT64)).then(WireCodecs.FLOAT64));
    pairs.put(
        ValueKind.TEXT, SpannerType.DATE, reversed(asText(ValueKind.DATE)).then(WireCodecs.DATE));
    pairs.put(
        ValueKind.TEXT,
        SpannerType.TIMESTAMP,
        reversed(asText(ValueKind.TIMESTAMP)).then(WireCodecs.TIMESTAMP));
    pairs.put(ValueKind.TEXT, SpannerType.BOOL, TEXT_AS_BOOLEAN);
    pairs.put(
        ValueKind.DECIMAL, SpannerType.BOOL, reversed(INTEGER_AS_DECIMAL).then(INTEGER_AS_BOOLEAN));
    pairs.put(ValueKind.INTEGER, SpannerType.BYTES, INTEGER_AS_BYTES.then(WireCodecs.BYTES));
    pairs.put(ValueKind.BYTES, SpannerType.UUID, BYTES_AS_UUID);
    pairs.put(ValueKind.BYTES, SpannerType.BYTES, WireCodecs.BYTES);
    pairs.put(ValueKind.BITS, SpannerType.BYTES, WireCodecs.BYTES);
    pairs.put(ValueKind.BITS, SpannerType.INT64, BITS_AS_INTEGER.then(WireCodecs.INT64));
    pairs.put(ValueKind.BITS, SpannerType.BOOL, BITS_AS_INTEGER.then(INTEGER_AS_BOOLEAN));
    pairs.put(ValueKind.DATE, SpannerType.DATE, WireCodecs.DATE);
    pairs.put(ValueKind.DATE, SpannerType.TIMESTAMP, DATE_AS_TIMESTAMP.then(WireCodecs.TIMESTAMP));
    pairs.put(ValueKind.TIMESTAMP, SpannerType.TIMESTAMP, AS_INSTANT.then(WireCodecs.TIMESTAMP));
    pairs.put(
        ValueKind.TIMESTAMP,
        SpannerType.DATE,
        AS_INSTANT.then(reversed(DATE_AS_TIMESTAMP)).then(WireCodecs.DATE));
    for (ValueKind kind : ValueKind.values()) {
      pairs.put(
          kind,
          SpannerType.STRING,
          kind == ValueKind.BITS ? BITS_AS_INTEGER.then(asText(ValueKind.INTEGER)) : asText(kind));
    }
    return pairs.buildOrThrow();
  }

  /** Only a STRING holds an odd value, save that the PostgreSQL dialect's numeric has NaN. */
  private static Codec guardOddValues(Codec codec, SpannerType type) {
    if (type == SpannerType.STRING) {
      return codec;
    }
    return new Codec(
        value -> {
          if (value instanceof OddValue odd) {
            if (type == SpannerType.PG_NUMERIC && odd.text().equals("NaN")) {
              return odd.text();
            }
            throw ValueException.of(
                odd.text(), "is no " + type + " value in Spanner; a STRING column would hold it");
          }
          return codec.encode().apply(value);
        },
        wire ->
            type == SpannerType.PG_NUMERIC && wire.equals("NaN")
                ? new OddValue("NaN")
                : codec.decode().apply(wire));
  }

  private static Codec asText(ValueKind kind) {
    return new Codec(ValueKind::format, wire -> kind.parse((String) wire));
  }

  private static Codec reversed(Codec codec) {
    return new Codec(codec.decode(), codec.encode());
  }

  private static Object zeroOrOne(Object value) throws ValueException {
    long number = (Long) value;
    if (number != 0 && number != 1) {
      throw ValueException.of(value, "is neither 0 nor 1, so it is no boolean");
    }
    return number == 1;
  }

  private static double exactly(long value) throws ValueException {
    double nearest = (double) value;
    if (new BigDecimal(nearest).compareTo(BigDecimal.valueOf(value)) != 0) {
      throw ValueException.of(value, "would be rounded in a float");
    }
    return nearest;
  }

  private static float exactFloat(long value) throws ValueException {
    if ((float) value != exactly(value)) {
      throw ValueException.of(value, "would be rounded in a 32-bit float");
    }
    return (float) value;
  }

  private static long whole(double value) throws ValueException {
    if (!Double.isFinite(value)) {
      throw ValueException.of(value, "is not a whole number");
    }
    return Numbers.exactLong(new BigDecimal(value));
  }

  private static Object utf8(Object bytes) throws ValueException {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap((byte[]) bytes)).toString();
    } catch (CharacterCodingException e) {
      throw new ValueException("the bytes are not UTF-8 text");
    }
  }

  private static Object midnight(Object value) throws ValueException {
    OffsetDateTime time = ((Instant) value).atOffset(ZoneOffset.UTC);
    if (!time.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      throw ValueException.of(value, "has a time of day, which a date would lose");
    }
    return time.toLocalDate();
  }

  private static Object yesOrNo(Object value) throws ValueException {
    return switch (Ascii.toLowerCase((String) value)) {
      case "1", "true", "t", "yes", "y", "on" -> true;
      case "0", "false", "f", "no", "n", "off" -> false;
      default -> throw ValueException.of("'" + value + "'", "is no word for true or false");
    };
  }

  private static Object twosComplement(Object value) throws ValueException {
    byte[] bytes = (byte[]) value;
    if (bytes.length == 0 || bytes.length > Long.BYTES) {
      throw new ValueException(
          "the value has " + bytes.length + " bytes, which are no 64-bit integer");
    }
    return new BigInteger(bytes).longValueExact();
  }

  private static Object uuid(Object value) throws ValueException {
    ByteBuffer bytes = ByteBuffer.wrap((byte[]) value);
    if (bytes.remaining() != 2 * Long.BYTES) {
      throw new ValueException("the value has " + bytes.remaining() + " bytes, and a UUID has 16");
    }
    return new UUID(bytes.getLong(), bytes.getLong()).toString();
  }
}
