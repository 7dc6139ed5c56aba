package dev.tideway.replicate;

import com.google.common.collect.ImmutableSet;
import com.google.protobuf.CodedInputStream;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.InflaterInputStream;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link ChangeEncoding} wrote. Nothing in the bytes is trusted, and it stops before
 * they fill the memory.
 */
final class ChangeDecoder {
  /** Spanner's largest value is 10 MiB, and grows in text. */
  private static final int MAX_TEXT_BYTES = 32 << 20;

  /** What the objects take beside their text. */
  private static final int CHANGE_OVERHEAD = 256;

  private static final int ITEM_OVERHEAD = 48;

  private final CodedInputStream in;
  private final List<ChangeEncoding.Shape> shapes = new ArrayList<>();
  private final long memory;
  private long overhead;

  /** The changes are more than this process can hold. */
  static final class TooLargeException extends IOException {
    private static final long serialVersionUID = 1;
  }

  private ChangeDecoder(CodedInputStream in, long memory) {
    this.in = in;
    this.memory = memory;
  }

  /** More than {@code maxInflated} bytes are damage. */
  static List<Change> decode(byte[] bytes, int maxInflated, long memory) throws IOException {
    try (var inflated = new InflaterInputStream(new ByteArrayInputStream(bytes))) {
      CodedInputStream in = CodedInputStream.newInstance(inflated, ChangeEncoding.BUFFER_BYTES);
      in.setSizeLimit(maxInflated);
      return new ChangeDecoder(in, memory).readChanges();
    }
  }

  private List<Change> readChanges() throws IOException {
    List<Change> changes = new ArrayList<>();
    Origin origin = null;
    for (int left = readCount(CHANGE_OVERHEAD); left > 0; left--) {
      if (in.readBool() || origin == null) {
        origin =
            new Origin(
                ChangeEncoding.readTime(in), readText(), readText(), in.readInt64(), readText());
      }
      ChangeEncoding.Shape shape = readShape();
      Operation operation = ChangeEncoding.OPERATIONS.get(in.readUInt32());
      Row keys = readRow(shape.keys());
      Row values = readRow(shape.values());
      Row old = in.readBool() ? readRow(shape.old()) : null;
      changes.add(
          new Change(
              origin,
              shape.table(),
              operation,
              keys,
              values,
              old,
              shape.bytes(),
              ChangeEncoding.FATES.get(in.readUInt32()),
              readText()));
    }
    // Reading to the end is what makes the inflater verify its checksum.
    if (!in.isAtEnd()) {
      throw new IOException("Bytes follow the last change");
    }
    return changes;
  }

  private ChangeEncoding.Shape readShape() throws IOException {
    int number = in.readUInt32();
    if (number == shapes.size()) {
      shapes.add(
          new ChangeEncoding.Shape(
              readText(), readNames(), readNames(), readNames(), ImmutableSet.copyOf(readNames())));
    }
    return shapes.get(number);
  }

  private List<String> readNames() throws IOException {
    List<String> names = new ArrayList<>();
    for (int left = readCount(ITEM_OVERHEAD); left > 0; left--) {
      names.add(readText());
    }
    return List.copyOf(names);
  }

  private Row readRow(List<String> columns) throws IOException {
    reserve((long) columns.size() * ITEM_OVERHEAD);
    return new Row(columns, readValues(columns.size(), true));
  }

  private List<@Nullable Object> readValues(int count, boolean listsAllowed) throws IOException {
    List<@Nullable Object> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      int tag = in.readUInt32();
      if (tag > ChangeEncoding.LIST
          || tag < ChangeEncoding.NULL
          || (tag == ChangeEncoding.LIST && !listsAllowed)) {
        throw new IOException("Unknown kind of value");
      }
      values.add(
          switch (tag) {
            case ChangeEncoding.TEXT -> readText();
            case ChangeEncoding.NUMBER -> in.readDouble();
            case ChangeEncoding.TRUE, ChangeEncoding.FALSE -> tag == ChangeEncoding.TRUE;
            case ChangeEncoding.LIST -> readValues(readCount(ITEM_OVERHEAD), false);
            default -> null;
          });
    }
    return values;
  }

  private String readText() throws IOException {
    int outer = in.pushLimit(MAX_TEXT_BYTES);
    String text = in.readString();
    in.popLimit(outer);
    reserve(0);
    return text;
  }

  /** Room for all the items is reserved before any is read. */
  private int readCount(int overheadOfEach) throws IOException {
    int count = in.readUInt32();
    if (count < 0) {
      throw new IOException("A negative count");
    }
    reserve((long) count * overheadOfEach);
    return count;
  }

  private void reserve(long bytes) throws TooLargeException {
    overhead += bytes;
    if (overhead + in.getTotalBytesRead() > memory) {
      throw new TooLargeException();
    }
  }
}
