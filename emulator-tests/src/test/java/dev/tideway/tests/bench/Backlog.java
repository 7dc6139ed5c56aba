package dev.tideway.tests.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterators;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.hash.Hashing;
import com.google.protobuf.Value;
import com.google.spanner.v1.PartialResultSet;
import dev.tideway.core.Json;
import dev.tideway.tests.kit.ScriptedRecords;
import java.io.ByteArrayOutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A scripted change stream of one table: 70% inserts, 25% updates and 5% deletes, 1 to 10 rows to a
 * transaction. Its answers are encoded beforehand.
 */
final class Backlog {
  private static final int MESSAGE_BYTES = 256 << 10;

  /** The capture type that Tideway advises. */
  static final String CAPTURE = "NEW_ROW_AND_OLD_VALUES";

  /** With {@code version} 0 it is an insert, and below 0 a delete. */
  record Edit(long id, int version, Instant at) {}

  final List<Edit> edits = new ArrayList<>();
  final Instant start;
  private final Site site;
  private final Map<Long, Integer> versions = new HashMap<>();
  private final List<NavigableMap<Instant, byte[]>> partitions;

  /** With {@code hot}, every change is to one row. */
  Backlog(
      Site site, int changes, int partitionCount, boolean hot, Instant start, Duration spacing) {
    this.site = site;
    this.start = start;
    this.partitions =
        Stream.<NavigableMap<Instant, byte[]>>generate(TreeMap::new).limit(partitionCount).toList();
    Random random = new Random(1);
    List<Long> live = new ArrayList<>();
    long lastId = 0;
    while (edits.size() < changes) {
      Instant at = start.plus(spacing.multipliedBy(edits.size()));
      Map<Long, Edit> transaction = new LinkedHashMap<>();
      for (int left = Math.min(hot ? 1 : 1 + random.nextInt(10), changes - edits.size());
          left > 0;
          left--) {
        int dice = live.isEmpty() ? 0 : hot ? 70 : random.nextInt(100);
        int chosen = random.nextInt(Math.max(1, live.size()));
        if (dice < 70) {
          live.add(++lastId);
          transaction.put(lastId, new Edit(lastId, 0, at));
        } else if (transaction.putIfAbsent(
                    live.get(chosen),
                    new Edit(live.get(chosen), dice < 95 ? 1 + edits.size() : -1, at))
                == null
            && dice >= 95) {
          Collections.swap(live, chosen, live.size() - 1);
          live.removeLast();
        }
      }
      edits.addAll(transaction.values());
      partitions.get(random.nextInt(partitionCount)).put(at, encode(at, transaction.values()));
    }
  }

  Instant end() {
    return edits.getLast().at();
  }

  long survivors() {
    return edits.stream()
        .mapToLong(edit -> edit.version() == 0 ? 1 : Math.min(0, edit.version()))
        .sum();
  }

  private byte[] encode(Instant at, Collection<Edit> transaction) {
    Shape shape = site.shape;
    var byOperation =
        transaction.stream()
            .collect(
                groupingBy(edit ->
                    edit.version() == 0 ? "INSERT" : edit.version() > 0 ? "UPDATE" : "DELETE"));
    var types =
        IntStream.range(0, shape.columns().size())
            .mapToObj(i ->
                Map.of(
                    "name",
                    shape.names().get(i),
                    "type",
                    Map.of("code", shape.columns().get(i).type().code()),
                    "is_primary_key",
                    i < shape.keyLength(),
                    "ordinal_position",
                    i + 1))
            .toList();
    PartialResultSet.Builder records = PartialResultSet.newBuilder();
    byOperation.forEach((operation, own) ->
        records.addValues(
            ScriptedRecords.asStruct(
                Json.write(
                    Map.of(
                        "data_change_record",
                        Map.of(
                            "commit_timestamp",
                            at,
                            "record_sequence",
                            "%08d".formatted(records.getValuesCount()),
                            "server_transaction_id",
                            Hashing.murmur3_128().hashUnencodedChars(at.toString()).toString(),
                            "table_name",
                            Shape.TABLE,
                            "column_types",
                            types,
                            "mods",
                            own.stream().map(this::mod).toList(),
                            "mod_type",
                            operation,
                            "value_capture_type",
                            CAPTURE,
                            "number_of_records_in_transaction",
                            byOperation.size()))))));
    return records.build().toByteArray();
  }

  private Map<String, Object> mod(Edit edit) {
    Map<String, Object> keys = columns(edit.id(), 0, true);
    if (site.shards > 1) {
      keys.put("migration_shard_id", "s" + edit.id() % site.shards);
    }
    Integer earlier = versions.put(edit.id(), edit.version());
    return Map.of(
        "keys",
        keys,
        "new_values",
        edit.version() < 0 ? Map.of() : columns(edit.id(), edit.version(), false),
        "old_values",
        earlier == null ? Map.of() : columns(edit.id(), earlier, false));
  }

  private Map<String, Object> columns(long id, int version, boolean ofKey) {
    Shape shape = site.shape;
    Map<String, Object> values = new TreeMap<>();
    Streams.forEachPair(shape.names().stream(), shape.row(id, version).stream(), values::put);
    values.keySet().removeIf(name -> shape.key().contains(name) != ofKey);
    return values;
  }

  /** Messages that are joined end to end read as one with all their values. */
  Iterator<byte[]> answer(Map<String, Value> parameters) {
    Instant from = Instant.parse(parameters.get("p1").getStringValue());
    Instant to = Instant.parse(parameters.get("p2").getStringValue());
    PartialResultSet.Builder first = PartialResultSet.newBuilder();
    first
        .getMetadataBuilder()
        .getRowTypeBuilder()
        .addFieldsBuilder()
        .setType(ScriptedRecords.STRUCT_TYPE);
    if (parameters.get("p3").hasNullValue()) {
      IntStream.range(0, partitions.size())
          .forEach(token ->
              first.addValues(
                  ScriptedRecords.asStruct(ScriptedRecords.child(from, Integer.toString(token)))));
      return List.of(first.build().toByteArray()).iterator();
    }
    Iterator<byte[]> transactions =
        partitions
            .get(Integer.parseInt(parameters.get("p3").getStringValue()))
            .subMap(from, true, to, true)
            .values()
            .iterator();
    Iterator<byte[]> messages =
        Stream.generate(
                () -> {
                  ByteArrayOutputStream message = new ByteArrayOutputStream();
                  while (transactions.hasNext() && message.size() < MESSAGE_BYTES) {
                    message.writeBytes(transactions.next());
                  }
                  return message.toByteArray();
                })
            .takeWhile(message -> message.length > 0)
            .iterator();
    return Iterators.concat(List.of(first.build().toByteArray()).iterator(), messages);
  }

  /**
   * The same changes as SQL: the last state of each row, in statements of many rows and
   * transactions of many statements.
   */
  List<String> inBulk() {
    List<String> statements = new ArrayList<>();
    for (List<Edit> some : Lists.partition(edits, 10_000)) {
      Map<Long, Edit> last = new TreeMap<>();
      some.forEach(edit -> last.put(edit.id(), edit));
      for (List<Edit> alike :
          last.values().stream()
              .collect(Collectors.partitioningBy(edit -> edit.version() < 0))
              .values()) {
        Lists.partition(alike, 1000).forEach(rows -> statements.add(statement(rows)));
      }
      statements.add("COMMIT");
    }
    return statements;
  }

  List<String> oneByOne(int count) {
    return edits.stream().limit(count).map(edit -> statement(List.of(edit))).toList();
  }

  private String statement(List<Edit> alike) {
    Shape shape = site.shape;
    if (alike.getFirst().version() < 0) {
      return alike.stream()
          .map(edit -> Long.toString(edit.id()))
          .collect(joining(",", "DELETE FROM orders WHERE id IN (", ")"));
    }
    return site.insert(alike.stream().map(edit -> shape.row(edit.id(), edit.version())).toList())
        + site.engine.pick(
            " AS excluded ON DUPLICATE KEY UPDATE ", " ON CONFLICT (id) DO UPDATE SET ", "")
        + shape.names().stream()
            .skip(1)
            .map(name -> name + " = excluded." + name)
            .collect(joining(", "));
  }
}
