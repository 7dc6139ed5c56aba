package dev.tideway.replicate;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.collect.ImmutableList;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.CodedOutputStream;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;

/** A batch's changes as compressed bytes. Names and origins that repeat are written once. */
final class ChangeEncoding {

  static final int BUFFER_BYTES = 32 << 10;
  static final int NULL = 0;
  static final int TEXT = 1;
  static final int NUMBER = 2;
  static final int TRUE = 3;
  static final int FALSE = 4;
  static final int LIST = 5;

  /** The order is part of the format. */
  static final ImmutableList<Operation> OPERATIONS =
      ImmutableList.of(Operation.INSERT, Operation.UPDATE, Operation.DELETE);

  static final ImmutableList<Change.Fate> FATES = ImmutableList.copyOf(Change.Fate.values());

  record Shape(
      String table, List<String> keys, List<String> values, List<String> old, Set<String> bytes) {}

  static final class Encoded {
    final byte[] bytes;
    final long inflatedSize;

    private Encoded(byte[] bytes, long inflatedSize) {
      this.bytes = bytes;
      this.inflatedSize = inflatedSize;
    }
  }

  private ChangeEncoding() {}

  static Encoded encode(List<Change> changes) throws IOException {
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
      compressed.finish();
      return new Encoded(bytes.toByteArray(), deflater.getBytesRead());
    } finally {
      deflater.end();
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

  private static void writeValues(CodedOutputStream out, List<?> values) throws IOException {
    for (Object value : values) {
      switch (value) {
        case String text -> {
          out.writeUInt32NoTag(TEXT);
          out.writeByteArrayNoTag(text.getBytes(UTF_8));
        }
        case Double number -> {
          out.writeUInt32NoTag(NUMBER);
          out.writeDoubleNoTag(number);
        }
        case List<?> items -> {
          out.writeUInt32NoTag(LIST);
          out.writeUInt32NoTag(items.size());
          writeValues(out, items);
        }
        case null -> out.writeUInt32NoTag(NULL);
        default -> out.writeUInt32NoTag((Boolean) value ? TRUE : FALSE);
      }
    }
  }
}
