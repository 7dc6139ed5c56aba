package dev.tideway.sources.mysql;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.Objects.requireNonNull;

import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.JdbcType;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.locationtech.jts.geom.Geometry;
import org.locationtech.jts.geom.PrecisionModel;
import org.locationtech.jts.io.ByteOrderValues;
import org.locationtech.jts.io.ParseException;
import org.locationtech.jts.io.WKBReader;
import org.locationtech.jts.io.WKBWriter;
import org.locationtech.jts.io.WKTReader;
import org.locationtech.jts.io.WKTWriter;

/**
 * MySQL's spatial types, as well-known text that follows {@code SRID=n;} unless n is 0. Longitude
 * comes first, as it is stored. In BYTES they are as MySQL stores them: the SRID, then well-known
 * binary.
 */
final class Spatial {
  private static final Pattern TEXT = Pattern.compile("(?:SRID=(\\d{1,10});)?(.*)", Pattern.DOTALL);

  /** Left to itself, the writer rounds to sixteen places. */
  private static final PrecisionModel EVERY_DIGIT = new PrecisionModel(Double.MAX_VALUE);

  private Spatial() {}

  static JdbcType type() {
    return JdbcType.of(
            ValueKind.TEXT,
            (row, at) -> read(row.getBytes(at)),
            (statement, at, value) -> statement.setBytes(at, bytesOfFitted(value)))
        .comparingLoosely()
        .equalWhen("CAST(%s AS BINARY) = %s"::formatted)
        .fitting(value -> toText(toBytes(value)))
        .inBytesAs(
            new Codec(Spatial::toBytes, bytes -> toText((byte[]) bytes))
                .then(Codecs.between(ValueKind.BYTES, SpannerType.BYTES).orElseThrow()));
  }

  private static @Nullable Object read(byte @Nullable [] stored) {
    try {
      return stored == null ? null : toText(stored);
    } catch (ValueException e) {
      return new OddValue(ValueKind.format(requireNonNull(stored)));
    }
  }

  private static String toText(byte[] stored) throws ValueException {
    try {
      int srid = ByteBuffer.wrap(stored).order(ByteOrder.LITTLE_ENDIAN).getInt();
      Geometry shape =
          new WKBReader().read(Arrays.copyOfRange(stored, Integer.BYTES, stored.length));
      WKTWriter writer = new WKTWriter();
      writer.setPrecisionModel(EVERY_DIGIT);
      // Spaced as ST_AsText does it.
      String text =
          (srid == 0 ? "" : "SRID=" + Integer.toUnsignedString(srid) + ";")
              + writer.write(shape).replace(", ", ",").replace(" (", "(");
      checkArgument(Arrays.equals(toBytes(text), stored), "its text would not give it back");
      return text;
    } catch (ParseException | IllegalArgumentException | BufferUnderflowException e) {
      throw new ValueException("the bytes are no geometry: " + e.getMessage());
    }
  }

  private static byte[] toBytes(Object value) throws ValueException {
    Matcher parts = TEXT.matcher(ValueKind.format(value));
    try {
      checkArgument(parts.matches());
      Geometry shape = new WKTReader().read(parts.group(2));
      checkArgument(
          Stream.of(shape.getCoordinates())
              .allMatch(point -> Double.isNaN(point.getZ()) && Double.isNaN(point.getM())));
      byte[] binary = new WKBWriter(2, ByteOrderValues.LITTLE_ENDIAN).write(shape);
      return ByteBuffer.allocate(Integer.BYTES + binary.length)
          .order(ByteOrder.LITTLE_ENDIAN)
          .putInt(parts.group(1) == null ? 0 : Integer.parseUnsignedInt(parts.group(1)))
          .put(binary)
          .array();
    } catch (ParseException | IllegalArgumentException e) {
      throw ValueException.of(
          "'" + ValueKind.format(value) + "'",
          "is not a geometry of two dimensions, such as POINT(1 2)");
    }
  }

  private static byte[] bytesOfFitted(Object value) {
    try {
      return toBytes(value);
    } catch (ValueException e) {
      throw new IllegalArgumentException(e);
    }
  }
}
