package dev.tideway.sources.cassandra;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.data.CqlDuration;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Numbers;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.DescribedType;
import dev.tideway.sources.PlainText;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.StringNode;

/** A type without parts. In JSON its values are strings, which no store rounds. */
final class ScalarType extends DescribedType<ScalarType> implements CqlType {
  private static final long EPOCH_DAY = 1L << 31;
  private static final Codec.Step SAME = value -> value;

  /** A cell without bytes, which old clients wrote for any type. It is not NULL. */
  private static final OddValue EMPTY = new OddValue("");

  private final TypeCodec<Object> driver;
  private final UnaryOperator<Object> fromDriver;
  private final Codec.Step toDriver;
  private final boolean emptyIsValue;
  private Codec.Step parser;

  private boolean textOnly;

  private ScalarType(
      DataType type, ValueKind kind, UnaryOperator<Object> fromDriver, Codec.Step toDriver) {
    super(ScalarType.class, kind);
    this.driver = CqlType.driverCodec(type);
    this.fromDriver = fromDriver;
    this.toDriver = toDriver;
    this.parser = text -> kind.parse((String) text);
    this.emptyIsValue = Set.of(DataTypes.ASCII, DataTypes.TEXT, DataTypes.BLOB).contains(type);
  }

  static ScalarType of(DataType type) {
    return switch (type.asCql(false, true)) {
      case "ascii" -> new ScalarType(type, ValueKind.TEXT, text -> text, Scalars::ascii);
      case "text" -> new ScalarType(type, ValueKind.TEXT, text -> text, SAME);
      case "tinyint" -> integer(type, Byte.SIZE, Number::byteValue);
      case "smallint" -> integer(type, Short.SIZE, Number::shortValue);
      case "int" -> integer(type, Integer.SIZE, Number::intValue);
      case "bigint", "counter" -> new ScalarType(type, ValueKind.INTEGER, number -> number, SAME);
      case "float" -> new ScalarType(type, ValueKind.FLOAT32, number -> number, SAME);
      case "double" -> new ScalarType(type, ValueKind.FLOAT64, number -> number, SAME);
      case "boolean" ->
          new ScalarType(type, ValueKind.BOOLEAN, truth -> truth, SAME)
              .parsing(Codecs.between(ValueKind.TEXT, SpannerType.BOOL).orElseThrow().encode());
      case "decimal" ->
          new ScalarType(type, ValueKind.DECIMAL, Scalars::printable, SAME)
              .renderedAs(Rendering.STRING);
      case "varint" ->
          new ScalarType(
                  type,
                  ValueKind.DECIMAL,
                  number -> Scalars.printable(new BigDecimal((BigInteger) number)),
                  Scalars::whole)
              .holding(Capacity.UNLIMITED, 0)
              .inBytesAs(Scalars.TWOS_COMPLEMENT);
      case "uuid" ->
          new ScalarType(type, ValueKind.TEXT, Object::toString, Scalars::uuid)
              .inBytesAs(Codecs.UUID_AS_BYTES);
      case "timeuuid" ->
          new ScalarType(type, ValueKind.TEXT, Object::toString, Scalars::timeUuid)
              .inBytesAs(Codecs.UUID_AS_BYTES);
      // The driver's own codec would turn ::ffff:10.0.0.7 into another key, 10.0.0.7.
      case "inet" ->
          new ScalarType(DataTypes.BLOB, ValueKind.TEXT, Scalars::addressText, Scalars::address);
      case "date" -> new ScalarType(type, ValueKind.DATE, date -> date, Scalars::date);
      case "timestamp" ->
          new ScalarType(type, ValueKind.TIMESTAMP, instant -> instant, Scalars::milliseconds)
              .holding(Capacity.UNLIMITED, 3)
              .parsing(Scalars::parseTimestamp);
      case "time" ->
          new ScalarType(
                  type,
                  ValueKind.INTEGER,
                  time -> ((LocalTime) time).toNanoOfDay(),
                  Scalars::timeOfDay)
              .parsing(Scalars::parseTime);
      case "duration" ->
          new ScalarType(type, ValueKind.TEXT, Durations::format, Durations::parse)
              .renderedAs(Rendering.NANO_INTERVAL);
      // Blobs, and types that only the server knows.
      default ->
          new ScalarType(
                  DataTypes.BLOB,
                  ValueKind.BYTES,
                  Scalars::bytes,
                  bytes -> ByteBuffer.wrap((byte[]) bytes))
              .renderedAs(Rendering.HEX);
    };
  }

  /** 1.0 and 1.00 name two partitions, which only a STRING keeps apart. */
  static ScalarType decimalPartitionKey() {
    return new ScalarType(
            DataTypes.DECIMAL,
            ValueKind.TEXT,
            Object::toString,
            text -> ValueKind.DECIMAL.parse((String) text))
        .with(type -> type.textOnly = true);
  }

  private static ScalarType integer(DataType type, int bits, Function<Number, Number> narrow) {
    return new ScalarType(
            type,
            ValueKind.INTEGER,
            number -> ((Number) number).longValue(),
            value -> {
              Number narrowed = narrow.apply((Long) value);
              if (narrowed.longValue() != (Long) value) {
                throw ValueException.of(value, "does not fit in " + bits + " bits");
              }
              return narrowed;
            })
        .renderedAs(Rendering.INT);
  }

  private ScalarType parsing(Codec.Step text) {
    return with(type -> type.parser = text);
  }

  @Override
  public Optional<Codec> codecTo(SpannerColumn column) {
    if (column.type() == SpannerType.STRING) {
      return Optional.of(new Codec(ValueKind::format, parser));
    }
    return textOnly ? Optional.empty() : super.codecTo(column);
  }

  @Override
  public Object fit(Object value) throws ValueException {
    if (value instanceof OddValue odd) {
      throw ValueException.of("'" + odd.text() + "'", "is no value of this type");
    }
    return fromDriver.apply(toDriver.apply(value));
  }

  @Override
  public Object decode(ByteBuffer cell) {
    return cell.hasRemaining() || emptyIsValue
        ? fromDriver.apply(requireNonNull(driver.decode(cell, PROTOCOL)))
        : EMPTY;
  }

  @Override
  public String marker() {
    return "?";
  }

  @Override
  public ByteBuffer encode(Object value) throws ValueException {
    return value.equals(EMPTY)
        ? ByteBuffer.allocate(0)
        : requireNonNull(driver.encode(toDriver.apply(fit(value)), PROTOCOL));
  }

  @Override
  public JsonNode toNode(ByteBuffer cell) {
    return nodeOf(decode(cell));
  }

  static JsonNode nodeOf(Object value) {
    return StringNode.valueOf(PlainText.of(value));
  }

  Object valueOf(JsonNode node) throws ValueException {
    if (node.isContainer() || node.isNull()) {
      throw ValueException.of(node, "is not a single value");
    }

    // A store may have turned 100 into 1E+2, or 100.0.
    return node.isNumber() && kind() == ValueKind.INTEGER
        ? parse(Numbers.requireDigits(node.decimalValue(), 19, 0).toPlainString())
        : PlainText.parse(this, node.asString(""));
  }

  @Override
  public JsonNode fitNode(JsonNode node) throws ValueException {
    return nodeOf(fit(valueOf(node)));
  }

  @Override
  public JsonNode forServer(JsonNode node) throws ValueException {
    Object value = valueOf(node);
    if (value instanceof byte[]) {
      return StringNode.valueOf("0x" + ValueKind.format(value));
    }
    Object own = toDriver.apply(value);
    if (own instanceof CqlDuration duration) {
      return StringNode.valueOf(duration.toString().isEmpty() ? "0s" : duration.toString());
    }
    return own instanceof Instant instant
        ? nodeOf(instant.toEpochMilli())
        : own instanceof LocalDate date ? nodeOf(date.toEpochDay() + EPOCH_DAY) : node;
  }
}
