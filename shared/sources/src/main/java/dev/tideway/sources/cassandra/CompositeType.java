package dev.tideway.sources.cassandra;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.data.CqlVector;
import com.datastax.oss.driver.api.core.type.ContainerType;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import com.datastax.oss.driver.api.core.type.MapType;
import com.datastax.oss.driver.api.core.type.SetType;
import com.datastax.oss.driver.api.core.type.TupleType;
import com.datastax.oss.driver.api.core.type.UserDefinedType;
import com.datastax.oss.driver.api.core.type.VectorType;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.google.common.collect.Streams;
import dev.tideway.core.Json;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.JsonText;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * A collection, vector, tuple or user's type, at any depth. Its source value is JSON text: an
 * object for a map or a user's type, else an array.
 */
final class CompositeType implements CqlType {
  private static final JsonNodeFactory NODES = JsonNodeFactory.instance;

  private final DataType type;
  private final boolean inKey;

  /** The elements' type; a map's keys' and values'; or each field's. */
  private final List<CqlType> parts;

  /** Empty unless it is a user's type. */
  private final List<String> fieldNames;

  private interface Visit {
    JsonNode apply(CqlType part, JsonNode node) throws ValueException;
  }

  /** With {@code inKey}, a value is read in the one order in which {@link #fit} gives it. */
  CompositeType(DataType type, boolean inKey) {
    this.type = type;
    this.inKey = inKey;
    this.parts = partsOf(type).stream().map(CqlType::of).toList();
    this.fieldNames =
        type instanceof UserDefinedType own
            ? own.getFieldNames().stream().map(name -> name.asInternal()).toList()
            : List.of();
  }

  static boolean isComposite(DataType type) {
    return !partsOf(type).isEmpty();
  }

  private static List<DataType> partsOf(DataType type) {
    return switch (type) {
      case ContainerType container -> List.of(container.getElementType());
      case MapType map -> List.of(map.getKeyType(), map.getValueType());
      case TupleType tuple -> tuple.getComponentTypes();
      case UserDefinedType own -> own.getFieldTypes();
      default -> List.of();
    };
  }

  @Override
  public ValueKind kind() {
    return ValueKind.JSON;
  }

  @Override
  public Rendering rendering() {
    return elements().isPresent() ? Rendering.LIST : Rendering.JSON;
  }

  @Override
  public Optional<Elements> elements() {
    if (!(type instanceof ContainerType) || !(parts.getFirst() instanceof ScalarType element)) {
      return Optional.empty();
    }
    return Optional.of(
        new Elements(
            element,
            new Codec(
                value -> {
                  List<Object> items = new ArrayList<>();
                  for (JsonNode item : tree(value)) {
                    items.add(element.valueOf(item));
                  }
                  return items;
                },
                items ->
                    Json.write(
                        ((List<?>) items)
                            .stream()
                                .map(item ->
                                    item == null ? NODES.nullNode() : ScalarType.nodeOf(item))
                                .toList()))));
  }

  @Override
  public Optional<SpannerType> customaryType() {
    return elements().map(_ -> SpannerType.ARRAY);
  }

  /** Unless it is frozen, an empty one has no cells. */
  @Override
  public boolean countsAsNull(Object value) {
    return !type.asCql(true, true).matches("(frozen|tuple|vector)<.*")
        && !(type instanceof VectorType)
        && Json.readExactly(value.toString().getBytes(UTF_8))
            .filter(node -> node.valueStream().allMatch(JsonNode::isNull))
            .isPresent();
  }

  @Override
  public Object fit(Object value) throws ValueException {
    if (value instanceof String text) {
      JsonText.requireDistinctMembers(text);
    }
    return Json.write(fitNode(tree(value)));
  }

  private static JsonNode tree(Object value) throws ValueException {
    return Json.readExactly(ValueKind.format(value).getBytes(UTF_8))
        .orElseThrow(() -> ValueException.of(value, "is not JSON"));
  }

  @Override
  public Object decode(ByteBuffer cell) {
    if (!cell.hasRemaining()) {
      return new OddValue("");
    }
    JsonNode node = toNode(cell);
    try {
      return Json.write(inKey ? fitNode(node) : node);
    } catch (ValueException unwritable) {
      return Json.write(node);
    }
  }

  /** Only the server knows the order in which a frozen set or map must be stored. */
  @Override
  public String marker() {
    return "fromJson(?)";
  }

  @Override
  public ByteBuffer encode(Object value) throws ValueException {
    return ByteBuffer.wrap(Json.write(forServer(tree(value))).getBytes(UTF_8));
  }

  @Override
  public JsonNode toNode(ByteBuffer cell) {
    if (type instanceof MapType) {
      ObjectNode map = NODES.objectNode();
      requireNonNull(TypeCodecs.mapOf(TypeCodecs.BLOB, TypeCodecs.BLOB).decode(cell, PROTOCOL))
          .forEach((key, value) ->
              map.set(memberName(parts.getFirst().toNode(key)), parts.get(1).toNode(value)));
      return map;
    }
    List<@Nullable ByteBuffer> cells = cellsOf(cell);
    ArrayNode items = NODES.arrayNode();
    for (int i = 0; i < cells.size(); i++) {
      ByteBuffer item = cells.get(i);
      items.add(item == null ? NODES.nullNode() : partAt(i).toNode(item));
    }
    if (fieldNames.isEmpty()) {
      return items;
    }
    ObjectNode fields = NODES.objectNode();
    Streams.forEachPair(fieldNames.stream(), items.valueStream(), fields::set);
    return fields;
  }

  private List<@Nullable ByteBuffer> cellsOf(ByteBuffer cell) {
    if (type instanceof VectorType vector) {
      var element = CqlType.driverCodec(vector.getElementType());
      return ((CqlVector<?>) requireNonNull(CqlType.driverCodec(type).decode(cell, PROTOCOL)))
          .stream().<@Nullable ByteBuffer>map(item -> element.encode(item, PROTOCOL)).toList();
    }
    if (type instanceof ContainerType) {
      return Collections.unmodifiableList(
          requireNonNull(TypeCodecs.listOf(TypeCodecs.BLOB).decode(cell, PROTOCOL)));
    }
    // A user's type is stored as a tuple. Unlike its own codec, a tuple's refuses fields that it
    // does not know.
    var fields =
        requireNonNull(
            TypeCodecs.tupleOf(DataTypes.tupleOf(partsOf(type).toArray(DataType[]::new)))
                .decode(cell, PROTOCOL));
    return IntStream.range(0, fields.size())
        .<@Nullable ByteBuffer>mapToObj(fields::getBytesUnsafe)
        .toList();
  }

  private CqlType partAt(int index) {
    return parts.get(type instanceof ContainerType ? 0 : index);
  }

  private static String memberName(JsonNode key) {
    return key.isString() ? key.asString("") : Json.write(key);
  }

  @Override
  public JsonNode fitNode(JsonNode node) throws ValueException {
    JsonNode fitted = visit(node, CqlType::fitNode, name -> name);
    if (!(type instanceof SetType)) {
      return fitted;
    }
    requireDistinct(parts.getFirst(), fitted.valueStream().toList());
    return NODES
        .arrayNode()
        .addAll(
            fitted.valueStream().sorted(Comparator.comparing(CompositeType::memberName)).toList());
  }

  @Override
  public JsonNode forServer(JsonNode node) throws ValueException {
    return visit(node, CqlType::forServer, Cluster::quote);
  }

  private JsonNode visit(JsonNode node, Visit visit, UnaryOperator<String> fieldName)
      throws ValueException {
    boolean named = type instanceof MapType || !fieldNames.isEmpty();
    if (named ? !node.isObject() : !node.isArray()) {
      throw ValueException.of(node, "is not a JSON " + (named ? "object" : "array"));
    }
    if (type instanceof MapType) {
      return visitMap(node, visit);
    }
    if (named) {
      return visitFields(node, visit, fieldName);
    }
    int size =
        type instanceof VectorType vector
            ? vector.getDimensions()
            : type instanceof TupleType ? parts.size() : node.size();
    if (node.size() != size) {
      throw ValueException.of(node, "does not have " + size + " elements");
    }
    ArrayNode items = NODES.arrayNode();
    for (int i = 0; i < size; i++) {
      items.add(
          type instanceof TupleType && node.get(i).isNull()
              ? NODES.nullNode()
              : visitPart(partAt(i), node.get(i), visit));
    }
    return items;
  }

  private static JsonNode visitPart(CqlType part, JsonNode node, Visit visit)
      throws ValueException {
    if (node.isNull()) {
      throw new ValueException("a collection cannot hold NULL");
    }
    return visit.apply(part, node);
  }

  private JsonNode visitMap(JsonNode node, Visit visit) throws ValueException {
    CqlType keyType = parts.getFirst();
    List<JsonNode> keys = new ArrayList<>();
    Map<String, JsonNode> entries = new TreeMap<>();
    for (var entry : node.properties()) {
      JsonNode key =
          keyType instanceof ScalarType ? NODES.stringNode(entry.getKey()) : tree(entry.getKey());
      keys.add(keyType.fitNode(key));
      entries.put(
          memberName(visit.apply(keyType, key)), visitPart(parts.get(1), entry.getValue(), visit));
    }
    requireDistinct(keyType, keys);
    return NODES.objectNode().setAll(entries);
  }

  private JsonNode visitFields(JsonNode node, Visit visit, UnaryOperator<String> fieldName)
      throws ValueException {
    for (var member : node.properties()) {
      if (!fieldNames.contains(member.getKey())) {
        throw ValueException.of(member.getKey(), "is no field of " + type.asCql(false, true));
      }
    }
    ObjectNode fields = NODES.objectNode();
    for (int i = 0; i < parts.size(); i++) {
      JsonNode field = node.get(fieldNames.get(i));
      fields.set(
          fieldName.apply(fieldNames.get(i)),
          field == null || field.isNull() ? NODES.nullNode() : visit.apply(parts.get(i), field));
    }
    return fields;
  }

  /** The server would keep one of them, and say nothing. */
  private static void requireDistinct(CqlType type, List<JsonNode> fitted) throws ValueException {
    Set<RowKey> seen = new HashSet<>();
    for (JsonNode node : fitted) {
      if (!seen.add(
          RowKey.of(
              new Object[] {type instanceof ScalarType scalar ? scalar.valueOf(node) : node}, 1))) {
        throw ValueException.of(node, "is twice among the elements of a set, or the keys of a map");
      }
    }
  }
}
