package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.ProtocolVersion;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.api.core.type.codec.registry.CodecRegistry;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** A type of Cassandra's. Inside a collection, a tuple or a user's type, a value is a JSON node. */
interface CqlType extends SourceType {
  /** Values are written alike in every version since 3. */
  ProtocolVersion PROTOCOL = ProtocolVersion.DEFAULT;

  static CqlType of(DataType type) {
    return CompositeType.isComposite(type) ? new CompositeType(type, false) : ScalarType.of(type);
  }

  static CqlType of(SourceColumn column) {
    return (CqlType) column.type();
  }

  static TypeCodec<Object> driverCodec(DataType type) {
    return CodecRegistry.DEFAULT.codecFor(type);
  }

  /** The source value. */
  Object decode(ByteBuffer cell);

  /** What stands for a value in a statement. */
  String marker();

  /** A source value, as its marker takes it. */
  ByteBuffer encode(Object value) throws ValueException;

  JsonNode toNode(ByteBuffer cell);

  /** The one node for all that mean the same value. Refuses any that is no value of this type. */
  JsonNode fitNode(JsonNode node) throws ValueException;

  /** A node as the server's fromJson reads it. */
  JsonNode forServer(JsonNode node) throws ValueException;

  /** Whether a value that was read means the same as one that was made to fit. */
  default boolean isSame(@Nullable Object read, @Nullable Object fitted) {
    if (read == null || fitted == null) {
      return Stream.of(read, fitted).filter(Objects::nonNull).allMatch(this::countsAsNull);
    }
    try {
      return Objects.deepEquals(read, fitted)
          || RowKey.of(new Object[] {fit(read)}, 1).equals(RowKey.of(new Object[] {fitted}, 1));
    } catch (ValueException e) {
      return false;
    }
  }
}
