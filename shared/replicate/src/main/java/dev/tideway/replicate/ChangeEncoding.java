package dev.tideway.replicate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/** A batch's changes as compressed bytes. Names and origins that repeat are written once. */
final class ChangeEncoding {
  /** A transaction is at most 100 MiB; its values grow in text. */
  static final int MAX_BYTES = 512 << 20;

  private static final int BUFFER_BYTES = 32 << 10;
  private static final int NULL = 0;
  private static final int TEXT = 1;
  private static final int NUMBER = 2;
  private static final int TRUE = 3;
  private static final int FALSE = 4;
  private static final int LIST = 5;

  /** The order is part of the format. */
  private static final ImmutableList<Operation> OPERATIONS =
      ImmutableList.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);

  private static final ImmutableList<Change.Fate> FATES =
      ImmutableList.copyOf(Change.Fate.values());

  private record Shape(
      String table, List<String> keys, List<String> values, List<String> old, Set<String> bytes) {}

  private ChangeEncoding() {}

  static byte[] encode(List<Change> changes) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    Deflater deflater = new Deflater(Deflater.BEST_SPEED);
    try (var compressed = new DeflaterOutputStream(bytes, deflater, BUFFER_BYTES)) {
      CodedOutputStream out = CodedOutputStream.newInstance(compressed, BUFFER_BYTES);
      Map<Shape, Integer> shapes = new HashMap<>();
      Origin origin = null;
      out.writeUInt32NoTag(changes.size());
      for (Change change : changes) {
        boolean newOrigin = !change.origin().equals(origin);
        out.writeBoolNoTag(newOrigin);
        if (newOrigin) {
          origin = change.origin();
          writeOrigin(out, origin);
        }
        Row old = requireNonNullElse(change.old(), Row.EMPTY);
        writeShape(
            out,
            shapes,
            new Shape(
                change.table(),
                change.keys().columns(),
                change.values().columns(),
                old.columns(),
                change.bytesColumns()));
        out.writeUInt32NoTag(OPERATIONS.indexOf(change.operation()));
        writeValues(out, change.keys().values());
        writeValues(out, change.values().values());
        out.writeBoolNoTag(change.old() != null);
        writeValues(out, old.values());
        out.writeUInt32NoTag(FATES.indexOf(change.fate()));
        out.writeStringNoTag(change.why());
      }
      out.flush();
    } finally {
      deflater.end();
    }
    return bytes.toByteArray();
  }

  static List<Change> decode(byte[] bytes) throws IOException {
    try (var inflated = new InflaterInputStream(new ByteArrayInputStream(bytes))) {
      CodedInputStream in = CodedInputStream.newInstance(inflated, BUFFER_BYTES);
      in.setSizeLimit(MAX_BYTES);
      List<Change> changes = new ArrayList<>();
      List<Shape> shapes = new ArrayList<>();
      Origin origin = null;
      for (int left = in.readUInt32(); left > 0; left--) {
        if (in.readBool() || origin == null) {
          origin =
              new Origin(
                  readTime(in), in.readString(), in.readString(), in.readInt64(), in.readString());
        }
        Shape shape = readShape(in, shapes);
        Operation operation = OPERATIONS.get(in.readUInt32());
        Row keys = new Row(shape.keys(), readValues(in, shape.keys().size(), true));
        Row values = new Row(shape.values(), readValues(in, shape.values().size(), true));
        Row old =
            in.readBool() ? new Row(shape.old(), readValues(in, shape.old().size(), true)) : null;
        changes.add(
            new Change(
                origin,
                shape.table(),
                operation,
                keys,
                values,
                old,
                shape.bytes(),
                FATES.get(in.readUInt32()),
                in.readString()));
      }
      // Reading to the end is what makes the inflater verify its checksum.
      if (!in.isAtEnd()) {
        throw new IOException("Bytes follow the last change");
      }
      return changes;
    }
  }

  static void writeTime(CodedOutputStream out, Instant time) throws IOException {
    out.writeInt64NoTag(time.getEpochSecond());
    out.writeUInt32NoTag(time.getNano());
  }

  static Instant readTime(CodedInputStream in) throws IOException {
    return Instant.ofEpochSecond(in.readInt64(), in.readUInt32());
  }

  private static void writeOrigin(CodedOutputStream out, Origin origin) throws IOException {
    writeTime(out, origin.commitTime());
    out.writeStringNoTag(origin.transactionId());
    out.writeStringNoTag(origin.sequence());
    out.writeInt64NoTag(origin.recordsInTransaction());
    out.writeStringNoTag(origin.tag());
  }

  /** A shape's number, followed on its first use by the shape. */
  private static void writeShape(CodedOutputStream out, Map<Shape, Integer> shapes, Shape shape)
      throws IOException {
    Integer known = shapes.putIfAbsent(shape, shapes.size());
    out.writeUInt32NoTag(known == null ? shapes.size() - 1 : known);
    if (known == null) {
      out.writeStringNoTag(shape.table());
      for (Collection<String> names :
          List.of(shape.keys(), shape.values(), shape.old(), shape.bytes())) {
        out.writeUInt32NoTag(names.size());
        for (String name : names) {
          out.writeStringNoTag(name);
        }
      }
    }
  }

  private static Shape readShape(CodedInputStream in, List<Shape> shapes) throws IOException {
    int number = in.readUInt32();
    if (number == shapes.size()) {
      shapes.add(
          new Shape(
              in.readString(),
              readNames(in),
              readNames(in),
              readNames(in),
              Set.copyOf(readNames(in))));
    }
    return shapes.get(number);
  }

  private static List<String> readNames(CodedInputStream in) throws IOException {
    List<String> names = new ArrayList<>();
    for (int left = in.readUInt32(); left > 0; left--) {
      names.add(in.readString());
    }
    return List.copyOf(names);
  }

  private static void writeValues(CodedOutputStream out, List<?> values) throws IOException {
    for (Object value : values) {
      if (value instanceof String text) {
        out.writeUInt32NoTag(TEXT);
        out.writeByteArrayNoTag(text.getBytes(UTF_8));
      } else if (value instanceof Double number) {
        out.writeUInt32NoTag(NUMBER);
        out.writeDoubleNoTag(number);
      } else if (value instanceof List<?> items) {
        out.writeUInt32NoTag(LIST);
        out.writeUInt32NoTag(items.size());
        writeValues(out, items);
      } else {
        out.writeUInt32NoTag(value == null ? NULL : (Boolean) value ? TRUE : FALSE);
      }
    }
  }

  private static List<@Nullable Object> readValues(
      CodedInputStream in, int count, boolean listsAllowed) throws IOException {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int tag = in.readUInt32();
      if (tag > LIST || tag < NULL || (tag == LIST && !listsAllowed)) {
        throw new IOException("Unknown kind of value");
      }
      values.add(
          switch (tag) {
            case TEXT -> in.readString();
            case NUMBER -> in.readDouble();
            case TRUE, FALSE -> tag == TRUE;
            case LIST -> readValues(in, in.readUInt32(), false);
            default -> null;
          });
    }
    return values;
  }
}
