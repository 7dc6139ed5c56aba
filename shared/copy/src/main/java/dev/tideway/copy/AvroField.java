package dev.tideway.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.Period;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.avro.io.Encoder;
import org.apache.avro.io.EncoderFactory;

/**
 * A source type in the copy template's Avro files.
 *
 * @param schema as JSON objects
 */
record AvroField(Object schema, Writer writer) {
  /**
   * Throws {@link DateTimeException} or {@link ArithmeticException}, before it writes, for a value
   * that the schema cannot hold.
   */
  interface Writer {
    void write(Object value, Encoder out) throws IOException;
  }

  static final AvroField TEXT =
      new AvroField("string", (value, out) -> out.writeString(ValueKind.format(value)));

  private static final Map<String, String> DAYS = logical("int", "date");
  private static final Map<String, String> INSTANT = logical("long", "timestamp-micros");
  private static final Map<String, String> TIME = logical("long", "time-micros");
  private static final Map<String, String> OFFSET = logical("int", "time-millis");
  private static final long MICROS_PER_DAY = TimeUnit.DAYS.toMicros(1);
  private static final Pattern CLOCK = Pattern.compile("(-?)(\\d+):(\\d\\d):([\\d.]+)(.*)");

  static AvroField of(SourceType type) {
    return switch (type.rendering()) {
      case INT -> numbers("int", value -> new long[] {(Long) value});
      case LONG ->
          numbers(
              "long",
              value ->
                  new long[] {
                    value instanceof byte[] bits
                        ? new BigInteger(1, bits).longValue()
                        : (Long) value
                  });
      case FLOAT -> new AvroField("float", (value, out) -> out.writeFloat((Float) value));
      case DOUBLE -> new AvroField("double", (value, out) -> out.writeDouble((Double) value));
      case BOOLEAN -> new AvroField("boolean", (value, out) -> out.writeBoolean((Boolean) value));
      case STRING, HEX -> TEXT;
      case JSON -> new AvroField(logical("string", "json"), TEXT.writer());
      case NUMBER -> new AvroField(logical("string", "number"), TEXT.writer());
      case DECIMAL ->
          new AvroField(
              ImmutableMap.of(
                  "type",
                  "bytes",
                  "logicalType",
                  "decimal",
                  "precision",
                  type.capacity().size(),
                  "scale",
                  type.capacity().places()),
              (value, out) ->
                  out.writeBytes(
                      ((BigDecimal) value)
                          .setScale(type.capacity().places(), RoundingMode.UNNECESSARY)
                          .unscaledValue()
                          .toByteArray()));
      case BYTES ->
          new AvroField(
              "bytes",
              (value, out) ->
                  out.writeBytes(
                      value instanceof byte[] bytes ? bytes : ((String) value).getBytes(UTF_8)));
      case DATE ->
          numbers(DAYS, value -> new long[] {Math.toIntExact(((LocalDate) value).toEpochDay())});
      case MIDNIGHT ->
          numbers(INSTANT, value -> new long[] {((LocalDate) value).toEpochDay() * MICROS_PER_DAY});
      case TIMESTAMP -> numbers(INSTANT, value -> new long[] {micros(value)});
      case DATETIME ->
          numbers(
              record("datetime", "date", DAYS, "time", TIME),
              value ->
                  new long[] {
                    Math.floorDiv(micros(value), MICROS_PER_DAY),
                    Math.floorMod(micros(value), MICROS_PER_DAY)
                  });
      case TIMESTAMP_WITH_ZONE ->
          numbers(
              record("timestampTz", "timestamp", INSTANT, "offset", OFFSET),
              value -> new long[] {micros(value), 0});
      case CLOCK_DURATION ->
          numbers(logical("long", "time-interval-micros"), value -> new long[] {clock(value)});
      case TIME ->
          numbers(
              TIME,
              value -> new long[] {TimeUnit.MICROSECONDS.convert(Duration.parse((String) value))});
      case TIME_WITH_ZONE ->
          numbers(
              record("timeTz", "time", TIME, "offset", OFFSET),
              value ->
                  new long[] {
                    clock(value),
                    1000L
                        * ZoneOffset.of(CLOCK.matcher((String) value).replaceFirst("$5"))
                            .getTotalSeconds()
                  });
      case INTERVAL ->
          numbers(
              record("interval", "months", "int", "hours", "int", "micros", "long"),
              AvroField::interval);
      case NANO_INTERVAL ->
          numbers(
              record(
                  "intervalNano",
                  "years",
                  "long",
                  "months",
                  "long",
                  "days",
                  "long",
                  "hours",
                  "long",
                  "minutes",
                  "long",
                  "seconds",
                  "long",
                  "nanos",
                  "long"),
              value -> {
                Span span = Span.of(value);
                return new long[] {
                  0,
                  span.period().toTotalMonths(),
                  span.period().get(ChronoUnit.DAYS),
                  0,
                  0,
                  0,
                  span.time().toNanos()
                };
              });
      case LIST -> list(type.elements().orElseThrow());
    };
  }

  /** A record is its fields in a row, and an int is written as a long is. */
  private static AvroField numbers(Object schema, Function<Object, long[]> parts) {
    return new AvroField(
        schema,
        (value, out) -> {
          for (long part : parts.apply(value)) {
            out.writeLong(part);
          }
        });
  }

  private static long micros(Object value) {
    Instant instant = Instant.from((TemporalAccessor) value);
    return Math.multiplyExact(instant.getEpochSecond(), 1_000_000)
        + instant.getLong(ChronoField.MICRO_OF_SECOND);
  }

  private static long clock(Object value) {
    return TimeUnit.MICROSECONDS.convert(
        Duration.parse(CLOCK.matcher((String) value).replaceFirst("$1PT$2H$3M$4S")));
  }

  /** The halves of an ISO interval. */
  private record Span(Period period, Duration time) {
    static Span of(Object value) {
      List<String> halves = Splitter.on('T').splitToList((String) value);
      return new Span(
          halves.getFirst().equals("P") ? Period.ZERO : Period.parse(halves.getFirst()),
          halves.size() == 1 ? Duration.ZERO : Duration.parse("PT" + halves.get(1)));
    }
  }

  private static AvroField list(SourceType.Elements elements) {
    AvroField item = of(elements.type());
    return new AvroField(
        ImmutableMap.of("type", "array", "items", item.schema()),
        (value, out) -> {
          List<?> items;
          try {
            items = (List<?>) elements.asList().encode().apply(value);
          } catch (ValueException e) {
            throw new ArithmeticException(e.getMessage());
          }
          ByteArrayOutputStream encoded = new ByteArrayOutputStream();
          Encoder array = EncoderFactory.get().directBinaryEncoder(encoded, null);
          array.setItemCount(items.size());
          for (Object each : items) {
            item.writer().write(each, array);
          }
          array.writeArrayEnd();
          out.writeFixed(encoded.toByteArray());
        });
  }

  /** Declares each record once. From then on it goes by its name. */
  Object schemaAfter(Set<Object> declared) {
    return naming(schema, declared);
  }

  private static Object naming(Object schema, Set<Object> declared) {
    if (!(schema instanceof Map<?, ?> members)) {
      return schema;
    }
    Object items = members.get("items");
    if (items != null) {
      return ImmutableMap.of("type", "array", "items", naming(items, declared));
    }
    Object name = members.get("name");
    return name == null || declared.add(name) ? schema : name;
  }

  private static long[] interval(Object value) {
    Span span = Span.of(value);
    Period period = span.period();
    Duration time = span.time();
    return new long[] {
      period.toTotalMonths(),
      Math.toIntExact(period.get(ChronoUnit.DAYS) * 24 + time.toHours()),
      TimeUnit.MICROSECONDS.convert(time.minusHours(time.toHours()))
    };
  }

  private static Map<String, String> logical(String type, String name) {
    return ImmutableMap.of("type", type, "logicalType", name);
  }

  static Map<String, Object> record(String name, Object... namesAndTypes) {
    List<Object> fields = new ArrayList<>();
    for (int i = 0; i < namesAndTypes.length; i += 2) {
      fields.add(ImmutableMap.of("name", namesAndTypes[i], "type", namesAndTypes[i + 1]));
    }
    return ImmutableMap.of("type", "record", "name", name, "fields", fields);
  }
}
