package dev.tideway.spanner;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.ServerStream;
import com.google.protobuf.ListValue;
import com.google.protobuf.Timestamp;
import com.google.protobuf.Value;
import com.google.spanner.v1.PartialResultSet;
import com.google.spanner.v1.ResultSetMetadata;
import dev.tideway.core.TidewayException;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of a streamed result, pulled one at a time so that an unread stream waits. */
public final class RowStream implements AutoCloseable {
  private final ServerStream<PartialResultSet> stream;
  private final Iterator<PartialResultSet> parts;
  private final Function<ApiException, TidewayException> errors;
  private final Runnable onClose;
  private final Deque<Value> values = new ArrayDeque<>();
  private @Nullable ResultSetMetadata metadata;
  private @Nullable Value unfinished;
  private boolean ended;
  private boolean closed;

  RowStream(
      ServerStream<PartialResultSet> stream,
      Function<ApiException, TidewayException> errors,
      Runnable onClose) {
    this.stream = stream;
    this.parts = stream.iterator();
    this.errors = errors;
    this.onClose = onClose;
  }

  /** Known once {@link #next} has returned. */
  public ResultSetMetadata metadata() {
    return requireNonNull(metadata);
  }

  /** The time whose data a strong read has given. Known once {@link #next} has returned. */
  Instant readTime() {
    Timestamp at = metadata().getTransaction().getReadTimestamp();
    return Instant.ofEpochSecond(at.getSeconds(), at.getNanos());
  }

  /** The next row, or null at the end. */
  public @Nullable List<Value> next() {
    while (metadata == null || values.isEmpty() || values.size() < width()) {
      if (!pull()) {
        checkState(values.isEmpty() && unfinished == null, "Spanner ended a result inside a row");
        return null;
      }
    }
    List<Value> row = new ArrayList<>(width());
    for (int column = width(); column > 0; column--) {
      row.add(values.remove());
    }
    return row;
  }

  private int width() {
    return metadata().getRowType().getFieldsCount();
  }

  private boolean pull() {
    PartialResultSet part;
    try {
      if (!parts.hasNext()) {
        ended = true;
        return false;
      }
      part = parts.next();
    } catch (ApiException e) {
      throw errors.apply(e);
    } catch (RuntimeException e) {
      // The client reports an interrupted wait as a bare RuntimeException.
      throw e.getCause() instanceof InterruptedException stop
          ? TidewayException.interrupted(stop)
          : e;
    }
    if (metadata == null && part.hasMetadata()) {
      metadata = part.getMetadata();
    }
    for (Value value : part.getValuesList()) {
      values.add(unfinished == null ? value : join(unfinished, value));
      unfinished = null;
    }
    if (part.getChunkedValue() && part.getValuesCount() > 0) {
      unfinished = values.removeLast();
    }
    return true;
  }

  /** Joins the two chunks of a value, by the rules of {@link PartialResultSet}. */
  private static Value join(Value first, Value second) {
    if (first.hasStringValue()) {
      return Value.newBuilder()
          .setStringValue(first.getStringValue() + second.getStringValue())
          .build();
    }
    List<Value> items = new ArrayList<>(first.getListValue().getValuesList());
    List<Value> rest = second.getListValue().getValuesList();
    if (!items.isEmpty() && !rest.isEmpty()) {
      Value last = items.getLast();
      if ((last.hasStringValue() || last.hasListValue())
          && last.getKindCase() == rest.getFirst().getKindCase()) {
        items.set(items.size() - 1, join(last, rest.getFirst()));
        rest = rest.subList(1, rest.size());
      }
    }
    return Value.newBuilder()
        .setListValue(ListValue.newBuilder().addAllValues(items).addAllValues(rest))
        .build();
  }

  /** Reads to the end, as wire values, and closes. */
  List<List<@Nullable Object>> drain() {
    try (this) {
      List<List<@Nullable Object>> rows = new ArrayList<>();
      for (List<Value> row = next(); row != null; row = next()) {
        rows.add(Wire.fromProto(row));
      }
      return rows;
    }
  }

  @Override
  public void close() {
    if (!closed) {
      closed = true;
      if (!ended) {
        stream.cancel();
      }
      onClose.run();
    }
  }
}
