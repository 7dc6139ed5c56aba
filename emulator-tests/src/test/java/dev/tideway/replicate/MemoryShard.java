package dev.tideway.replicate;

import dev.tideway.core.OutageException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TooMuchException;
import dev.tideway.core.value.RowKey;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.IntegerSource;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A shard with the table t(id, v). It refuses a negative v, and drops a lock that is held for long.
 */
final class MemoryShard {
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(4);

  final String id;
  Contents contents = new Contents(Map.of(), Optional.empty());

  private final Simulation simulation;
  private final boolean judgesAtCommit;
  private final Consumer<MemoryShard> onCommit;
  private final List<Contents> backups = new ArrayList<>(List.of(contents));
  private Transaction holder;

  record Contents(Map<Long, Long> rows, Optional<Checkpoint> checkpoint) {}

  MemoryShard(Simulation simulation, String id, Consumer<MemoryShard> onCommit) {
    this.simulation = simulation;
    this.id = id;
    this.onCommit = onCommit;
    this.judgesAtCommit = simulation.random.nextInt(3) == 0;
  }

  void restoreBackup() {
    contents = backups.get(simulation.random.nextInt(backups.size()));
    holder = null;
  }

  Source from(Node node) {
    return new IntegerSource(id, "t") {
      @Override
      public boolean judgesAtCommit() {
        return judgesAtCommit;
      }

      @Override
      public <T> T transact(CheckpointId unused, boolean divisible, Function<ShardLock, T> work) {
        node.step("lock " + id, Fault.OUTAGE);
        node.await(() -> holder == null || holder.isAbandoned());
        try (Transaction transaction = new Transaction(node, divisible)) {
          holder = transaction;
          return work.apply(transaction);
        }
      }
    };
  }

  private final class Transaction implements ShardTransaction {
    private final Node node;
    private final boolean divisible;
    private final Instant began = simulation.now();
    private final Optional<Checkpoint> checkpoint = contents.checkpoint();
    private Map<Long, Long> rows = new TreeMap<>(contents.rows());

    Transaction(Node node, boolean divisible) {
      this.node = node;
      this.divisible = divisible;
    }

    boolean isAbandoned() {
      return node.isDead() || simulation.now().isAfter(began.plus(IDLE_TIMEOUT));
    }

    private void send(String statement) {
      node.step(statement + " " + id, Fault.OUTAGE);
      if (!equals(holder)) {
        throw new OutageException("The connection has ended", null);
      }
    }

    @Override
    public Optional<Checkpoint> checkpoint() {
      return checkpoint;
    }

    @Override
    public void upsert(SourceTable table, List<SourceRow> values) throws RowException {
      send("upsert into");
      for (SourceRow row : values) {
        long v = (Long) row.values().get(1);
        if (v < 0) {
          throw new RowException("v is negative", false);
        }
        rows.put((Long) row.values().getFirst(), v);
      }
    }

    @Override
    public void delete(SourceTable table, List<SourceRow> keys, List<Referrer> guarded) {
      send("delete from");
      keys.forEach(key -> rows.remove((Long) key.values().getFirst()));
    }

    @Override
    public void attempt(Writes writes) throws RowException {
      Map<Long, Long> savepoint = new TreeMap<>(rows);
      try {
        writes.run();
      } catch (RowException e) {
        rows = savepoint;
        throw e;
      }
    }

    @Override
    public void commit(Optional<Checkpoint> next) {
      send("commit to");
      if (judgesAtCommit && divisible && simulation.random.nextBoolean()) {
        throw new TooMuchException("The commit is refused");
      }
      simulation.require(
          checkpoint.isEmpty() || checkpoint.get().through().isBefore(next.orElseThrow().through()),
          () -> "The checkpoint of " + id + " does not advance");
      contents = new Contents(rows, next);
      backups.add(contents);
      holder = null;
      simulation.note(id, contents.toString());
      onCommit.accept(MemoryShard.this);
      node.step("reply", Fault.LOST_REPLY);
    }

    @Override
    public void close() {
      holder = equals(holder) ? null : holder;
    }

    @Override
    public boolean isCurrent(Collection<SourceTable> tables) {
      return true;
    }

    @Override
    public Map<RowKey, SourceRow> lock(
        SourceTable table, List<SourceColumn> columns, List<SourceRow> keys) {
      throw needless();
    }

    @Override
    public void requireUnreferred(SourceTable table, SourceRow values, List<Referrer> guarded) {
      throw needless();
    }

    @Override
    public long count(SourceTable table, SourceRow values) {
      throw needless();
    }

    @Override
    public boolean changeOne(SourceTable table, SourceRow values, Optional<SourceRow> changes) {
      throw needless();
    }

    @Override
    public void attemptTogether(Collection<SourceTable> schema, Writes writes) {
      throw needless();
    }
  }

  private static RuntimeException needless() {
    return new UnsupportedOperationException("The keys agree, and no row waits for another");
  }
}
