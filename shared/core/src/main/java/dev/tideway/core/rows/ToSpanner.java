package dev.tideway.core.rows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.tideway.core.plugin.CopyValues;
import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.source.Key;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns one shard's rows of one table into Spanner's. It is compiled once, and used for every row.
 */
public final class ToSpanner {
  private final TableMapping table;
  private final String shard;
  private final ValueRules rules;
  private final Optional<Transformer> transformer;
  private final List<SourceColumn> sourceColumns;
  private final Codec[] codecs;
  private final SpannerRow.Shape usual;
  private final int shardAt;
  private final int syntheticAt;
  private final NameMatcher<SpannerColumn> spannerColumns;
  private final Map<SpannerRow.Shape, SpannerRow.Shape> shapes = new ConcurrentHashMap<>();

  /** With {@code readsAll}, as with a transformer, columns that Spanner lacks are read too. */
  public ToSpanner(
      TableMapping table,
      String shard,
      ValueRules rules,
      Optional<Transformer> transformer,
      boolean readsAll) {
    this.table = table;
    this.shard = shard;
    this.rules = rules;
    this.transformer = transformer;
    List<ColumnMapping> written =
        table.columns().stream().filter(column -> !column.spanner().generated()).toList();
    // The source's key is read even where it is not written, so that a dead letter names its row.
    List<SourceColumn> more =
        readsAll || transformer.isPresent()
            ? table.source().columns()
            : table.source().keyColumns();
    sourceColumns =
        Stream.concat(written.stream().map(ColumnMapping::source), more.stream())
            .distinct()
            .toList();
    codecs = written.stream().map(ColumnMapping::codec).toArray(Codec[]::new);
    List<SpannerColumn> columns = new ArrayList<>(Lists.transform(written, ColumnMapping::spanner));
    syntheticAt = append(columns, table.syntheticKey());
    shardAt =
        append(
            columns,
            table
                .shardColumn()
                .filter(column ->
                    !shard.isEmpty() && !column.generated() && !columns.contains(column)));
    usual = new SpannerRow.Shape(List.copyOf(columns), false);
    shapes.put(usual, usual);
    spannerColumns = new NameMatcher<>(table.spanner().columns(), SpannerColumn::name);
  }

  private static int append(List<SpannerColumn> columns, Optional<SpannerColumn> column) {
    column.ifPresent(columns::add);
    return column.isPresent() ? columns.size() - 1 : -1;
  }

  public TableMapping table() {
    return table;
  }

  public String shard() {
    return shard;
  }

  /** What to read from the source. */
  public List<SourceColumn> sourceColumns() {
    return sourceColumns;
  }

  /** That of a row to which no transformer added a column. */
  public SpannerRow.Shape usualShape() {
    return usual;
  }

  /** Where a row has the shard's id; negative when it has not. */
  public int shardPosition() {
    return shardAt;
  }

  /** Empty when the transformer filters the row out. */
  public Optional<SpannerRow> convert(
      @Nullable Object[] values, Function<@Nullable Object[], Key> keyOf) throws ValueException {
    Map<SpannerColumn, @Nullable Object> overlay = Map.of();
    if (transformer.isPresent()) {
      Map<String, @Nullable Object> request = request(values);
      var response = transformer.get().toSpanner(table.source().name(), request, shard);
      if (response.isEmpty()) {
        return Optional.empty();
      }
      // A value that comes back as it went takes the ordinary way, which knows its type.
      overlay =
          resolve(
              response.get(),
              (column, value) ->
                  table
                      .bySpannerName(column.name())
                      .filter(own -> Objects.deepEquals(value, request.get(own.source().name())))
                      .isPresent());
    }
    @Nullable Object[] wire = new Object[usual.columns().size()];
    for (int i = 0; i < codecs.length; i++) {
      try {
        wire[i] = codecs[i].toWire(values[i]);
      } catch (ValueException e) {
        if (!overlay.containsKey(usual.columns().get(i))) {
          throw e.at(table.source().name(), sourceColumns.get(i).name());
        }
      }
    }
    if (syntheticAt >= 0) {
      wire[syntheticAt] = syntheticKey(keyOf.apply(values));
    }
    if (shardAt >= 0) {
      wire[shardAt] = shard;
    }
    SpannerRow row = new SpannerRow(usual, wire);
    return Optional.of(overlay.isEmpty() ? row : overlaid(row, overlay));
  }

  /**
   * Lets the transformer change a row that Spanner has refused. Empty when it filters the row out.
   */
  public Optional<SpannerRow> mend(SpannerRow refused) throws ValueException {
    Map<String, @Nullable Object> request = new LinkedHashMap<>();
    List<SpannerColumn> columns = refused.shape().columns();
    for (int i = 0; i < columns.size(); i++) {
      request.put(columns.get(i).name(), CopyValues.showWire(columns.get(i), refused.wire()[i]));
    }
    var response = transformer.orElseThrow().mendRefused(table.spanner().name(), request, shard);
    return response.isEmpty()
        ? Optional.empty()
        : Optional.of(overlaid(refused, resolve(response.get(), (column, value) -> false)));
  }

  private Map<String, @Nullable Object> request(@Nullable Object[] values) throws ValueException {
    Map<String, @Nullable Object> row = new LinkedHashMap<>();
    for (int i = 0; i < sourceColumns.size(); i++) {
      SourceType type = sourceColumns.get(i).type();
      Object value = values[i];
      row.put(
          sourceColumns.get(i).name(),
          CopyValues.show(
              type, value != null && type.isWallClock() ? rules.fromWallClock(value) : value));
    }
    return row;
  }

  private Map<SpannerColumn, @Nullable Object> resolve(
      Map<String, @Nullable Object> response,
      BiPredicate<SpannerColumn, @Nullable Object> unchanged)
      throws ValueException {
    Map<SpannerColumn, @Nullable Object> overlay = new LinkedHashMap<>();
    for (var entry : response.entrySet()) {
      SpannerColumn column =
          spannerColumns
              .find(String.valueOf(entry.getKey()))
              .orElseThrow(() ->
                  new ValueException(
                      "The transformer returned %s, which is no column of Spanner's %s"
                          .formatted(entry.getKey(), table.spanner().name())));
      if (!unchanged.test(column, entry.getValue())) {
        try {
          overlay.put(column, CopyValues.toWire(column, entry.getValue(), rules.rounds()));
        } catch (ValueException e) {
          throw e.at("The transformer's " + table.spanner().name(), column.name());
        }
      }
    }
    return overlay;
  }

  private SpannerRow overlaid(SpannerRow row, Map<SpannerColumn, @Nullable Object> overlay) {
    List<SpannerColumn> columns = new ArrayList<>(row.shape().columns());
    List<@Nullable Object> wire = new ArrayList<>(Arrays.asList(row.wire()));
    boolean rekeyed = row.shape().rekeyed();
    for (var entry : overlay.entrySet()) {
      int at = columns.indexOf(entry.getKey());
      if (at < 0) {
        at = columns.size();
        columns.add(entry.getKey());
        wire.add(null);
      }
      boolean changed = !Objects.equals(wire.set(at, entry.getValue()), entry.getValue());
      rekeyed |= changed && table.spanner().key().contains(entry.getKey().name());
    }
    return new SpannerRow(
        shapes.computeIfAbsent(new SpannerRow.Shape(columns, rekeyed), shape -> shape),
        wire.toArray());
  }

  /** Shaped like a random UUID, but the same whenever the row is read. */
  private String syntheticKey(Key key) {
    Hasher hasher = Hashing.sha256().newHasher();
    Iterables.concat(List.of(shard, Ascii.toLowerCase(table.spanner().name())), key.parts())
        .forEach(part -> hasher.putInt(part.length()).putString(part, UTF_8));
    ByteBuffer bits = ByteBuffer.wrap(hasher.hash().asBytes());
    return new UUID((bits.getLong() & ~0xF000L) | 0x4000L, (bits.getLong() >>> 2) | Long.MIN_VALUE)
        .toString();
  }
}
