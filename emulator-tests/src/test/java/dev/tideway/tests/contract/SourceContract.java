package dev.tideway.tests.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Lists;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What replication relies on in every database, with or without transactions. */
public abstract class SourceContract<F extends Fixture> extends ReadContract<F> {
  protected static final CheckpointId CHECKPOINT =
      new CheckpointId("contract_checkpoint", "projects/p/instances/i/databases/d", "changes", "");

  private Instant clock = Instant.now();

  /** What one transaction does. */
  protected interface Work {
    void run(ShardTransaction transaction) throws Exception;
  }

  @Test
  void keepsOneCheckpointForEachId() {
    assertThat(source.isReadOnly()).isFalse();
    assertThat(source.missingPrivileges(List.of(items), true)).isEmpty();
    assertThat(source.hasCheckpointTable(CHECKPOINT)).isFalse();
    source.ensureCheckpointTable(CHECKPOINT);
    source.ensureCheckpointTable(CHECKPOINT);
    assertThat(source.hasCheckpointTable(CHECKPOINT)).isTrue();
    Checkpoint first =
        new Checkpoint(
            1_800_000_000_000_000L, Instant.parse("2031-04-09T22:15:00.123456789Z"), 5, 1);
    Optional<Checkpoint> stored = Optional.empty();
    for (Optional<Checkpoint> next :
        List.of(
            Optional.<Checkpoint>empty(),
            Optional.of(first),
            Optional.<Checkpoint>empty(),
            Optional.of(first.asMended().asMended().asSealed()))) {
      try (ShardLock transaction = source.lockCheckpoint(CHECKPOINT)) {
        assertThat(transaction.checkpoint()).isEqualTo(stored);
        transaction.commit(next);
      }
      stored = next.isPresent() ? next : stored;
      assertThat(source.readCheckpoint(CHECKPOINT)).isEqualTo(stored);
    }
    assertThat(
            source.readCheckpoint(
                new CheckpointId(CHECKPOINT.table(), CHECKPOINT.spannerDatabase(), "CHANGES", "")))
        .isEmpty();
    assertThat(
            source.readCheckpoint(
                new CheckpointId(
                    CHECKPOINT.table(), CHECKPOINT.spannerDatabase(), "changes", "eu")))
        .isEmpty();
  }

  @Test
  void writesEveryValueAsItIs() throws Exception {
    upsert(Item.awkward());
    assertThat(fixture.items()).containsExactlyInAnyOrderElementsOf(Item.awkward());
  }

  @Test
  void insertsUpdatesAndDeletesMoreRowsThanOneStatementTakes() throws Exception {
    List<Item> all = Item.many(1200);
    fixture.insert(
        Lists.transform(all.subList(0, 600), item -> Item.bare(item.shelf(), item.label())));
    upsert(all);
    assertThat(fixture.items()).containsExactlyInAnyOrderElementsOf(all);
    List<SourceRow> doomed =
        Stream.concat(all.stream().skip(2), Stream.of(Item.bare(0, "absent")))
            .map(this::key)
            .toList();
    write(doomed, true);
    assertThat(fixture.items()).containsExactlyInAnyOrderElementsOf(all.subList(0, 2));
  }

  @Test
  void anUpdateSetsNullsAndKeepsColumnsThatItDoesNotName() throws Exception {
    Item before = Item.many(9).get(8);
    fixture.insert(List.of(before));
    SourceRow part =
        row(Item.bare(before.shelf(), before.label()))
            .only(column -> !column.name().equals("amount"));
    write(List.of(part), false);
    write(List.of(key(before)), false);
    assertThat(fixture.items())
        .containsExactly(new Item(before.shelf(), before.label(), before.amount(), null, null));
  }

  @Test
  void findsStoredRowsByKey() throws Exception {
    fixture.insert(Item.awkward());
    List<SourceRow> keys =
        Stream.concat(Item.awkward().stream(), Stream.of(Item.bare(0, "absent")))
            .map(this::key)
            .toList();
    source.ensureCheckpointTable(CHECKPOINT);
    try (ShardLock lock = source.lockCheckpoint(CHECKPOINT)) {
      assertThat(lock.isCurrent(List.of(items))).isTrue();
      Map<RowKey, SourceRow> found = lock.lock(items, columns(), keys);
      assertThat(found).hasSize(4);
      for (Item item : Item.awkward()) {
        assertThat(Item.of(found.get(key(item).key(items)).values())).isEqualTo(item);
      }
    }
  }

  @Test
  void refusesNullInTheKey() {
    assertThatThrownBy(() -> items.column("label").fit(null)).isInstanceOf(ValueException.class);
  }

  /** Commits with a later checkpoint than the last. */
  protected final void commit(Work work) throws Exception {
    source.ensureCheckpointTable(CHECKPOINT);
    try (var transaction = (ShardTransaction) source.lockCheckpoint(CHECKPOINT)) {
      work.run(transaction);
      clock = clock.plusSeconds(1);
      transaction.commit(Optional.of(new Checkpoint(1, clock, 0, 0)));
    }
  }

  protected final void upsert(List<Item> all) throws Exception {
    write(Lists.transform(all, this::row), false);
  }

  private void write(List<SourceRow> rows, boolean deletes) throws Exception {
    source.ensureCheckpointTable(CHECKPOINT);
    try (ShardLock lock = source.lockCheckpoint(CHECKPOINT)) {
      if (lock instanceof TimedWriter timed) {
        assertThat(
                timed.write(
                    rows.stream()
                        .map(row -> new TimedWriter.State(items, row, deletes, Instant.now()))
                        .toList()))
            .isEmpty();
      } else if (deletes) {
        ((ShardTransaction) lock).delete(items, rows, List.of());
      } else {
        ((ShardTransaction) lock).upsert(items, rows);
      }
      lock.commit(Optional.empty());
    }
  }

  protected final SourceRow row(Item item) {
    return new SourceRow(columns(), item.values());
  }

  protected final SourceRow key(Item item) {
    return new SourceRow(items.keyColumns(), Arrays.asList(item.key()));
  }
}
