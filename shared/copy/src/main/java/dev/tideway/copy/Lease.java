package dev.tideway.copy;

import dev.tideway.core.OutageException;
import dev.tideway.core.Scheduler;
import dev.tideway.core.store.MetadataStore;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * A worker's hold on a range. Progress is recorded only while the ledger still names this worker,
 * and commits are given deadlines that end before the lease does.
 */
final class Lease implements AutoCloseable {
  private static final Duration CHECK_INTERVAL = Duration.ofSeconds(1);
  private static final Duration RENEW_AFTER = Duration.ofSeconds(2);

  /** Covers the difference between two machines' clocks. */
  private static final Duration MARGIN = Duration.ofSeconds(2);

  private final MetadataStore store;
  private final Ledger ledger;
  private final String worker;
  private final Ledger.StepState step;
  private final boolean inherited;
  private final Scheduler scheduler;
  private final ExecutorService renewer;
  private volatile Range range;
  private volatile boolean ended;

  private record Grant(Range range, Ledger.StepState step, boolean inherited) {}

  /** The lease had ended before the work was tried, so the ledger surely has none of it. */
  static final class TooLateException extends OutageException {
    private static final long serialVersionUID = 1;

    TooLateException(String message) {
      super(message, null);
    }
  }

  private Lease(MetadataStore store, Scheduler scheduler, Ledger ledger, Grant grant) {
    this.scheduler = scheduler;
    this.renewer = scheduler.pool("lease");
    this.store = store;
    this.ledger = ledger;
    this.range = grant.range();
    this.worker = range.claim().owner();
    this.step = grant.step();
    this.inherited = grant.inherited();
  }

  /** Empty when the range is finished, or another worker has it. */
  static Optional<Lease> take(
      MetadataStore store, Scheduler scheduler, Ledger ledger, String rangeId) {
    String worker = scheduler.randomName();
    Optional<Lease> lease =
        store
            .transact(transaction -> {
              Instant now = scheduler.instant();
              return transaction
                  .get(ledger.ranges(), rangeId)
                  .filter(range ->
                      (range.claim().canBeLeased(now) || range.claim().isLeasedTo(worker))
                          && takeSlot(transaction, ledger, range, now))
                  .map(range -> {
                    Range leased = range.with(range.claim().leased(worker, now));
                    transaction.put(ledger.ranges(), rangeId, leased);
                    return new Grant(
                        leased,
                        transaction.get(ledger.openSteps(), range.step()).orElseThrow(),
                        !range.claim().owner().isEmpty());
                  });
            })
            .map(grant -> new Lease(store, scheduler, ledger, grant));
    lease.ifPresent(Lease::startRenewing);
    return lease;
  }

  /**
   * One lease to a slot at a time, so tasks that come twice or late cannot exceed the cap on
   * connections.
   */
  private static boolean takeSlot(
      MetadataStore.Transaction transaction, Ledger ledger, Range range, Instant now) {
    String slot = range.claim().slot();
    boolean busy =
        transaction
            .get(ledger.slots(), slot)
            .filter(id -> !id.equals(range.id()))
            .flatMap(id -> transaction.get(ledger.ranges(), id))
            .map(Range::claim)
            .filter(other ->
                other.state() == Claim.State.LEASED
                    && other.slot().equals(slot)
                    && other.until().isAfter(now))
            .isPresent();
    if (!busy) {
      transaction.put(ledger.slots(), slot, range.id());
    }
    return !busy;
  }

  private void startRenewing() {
    // A renewal that fails ends the lease, which the worker learns at its next commit.
    var _ =
        scheduler.repeat(
            renewer,
            () -> {
              renewIfDue();
              return CHECK_INTERVAL;
            });
  }

  private synchronized void renewIfDue() {
    if (!ended
        && Duration.between(scheduler.instant(), range.claim().until())
                .compareTo(Claim.LEASE.minus(RENEW_AFTER))
            < 0) {
      renew();
    }
  }

  /** Throws unless the range has been this worker's all along. */
  void renew() {
    save(same -> same, List.of());
  }

  /** The one by whose clock it runs. */
  Scheduler scheduler() {
    return scheduler;
  }

  Range range() {
    return range;
  }

  Ledger.Start runStart() {
    return store.read(ledger::load).start();
  }

  Step step() {
    return step.step();
  }

  /** How long a commit that starts now may take. */
  Duration timeLeft() {
    Duration left = Duration.between(scheduler.instant(), range.claim().until()).minus(MARGIN);
    if (ended || left.isNegative()) {
      throw new OutageException(endMessage(), null);
    }
    return left;
  }

  /**
   * Each holder writes under its own name, so a late one can add a duplicate but never replace a
   * letter.
   */
  String nextFiles() {
    return nextFilesOfAnyone() + worker;
  }

  /**
   * What the names start with of files that earlier holders may have stored without living to
   * record it.
   */
  Optional<String> unrecordedFiles() {
    return inherited ? Optional.of(nextFilesOfAnyone()) : Optional.empty();
  }

  private String nextFilesOfAnyone() {
    return ledger.filePrefix(step.round()) + range.id() + "-" + range.tally().fileSets() + "-";
  }

  /** Records a change to the range, with any ranges cut off it, and renews the lease. */
  synchronized void save(UnaryOperator<Range> change, List<Range> cutOff) {
    Range next = change.apply(range.with(range.claim().leased(worker, scheduler.instant())));
    whileHeld(
        next.claim().version(),
        transaction -> {
          transaction.put(ledger.ranges(), next.id(), next);
          cutOff.forEach(piece -> transaction.put(ledger.ranges(), piece.id(), piece));
        });
    range = next;
    ended = next.claim().state() != Claim.State.LEASED;
  }

  /** Removes the range, and adds its counts to its step's. */
  synchronized void complete(Range.Tally tally) {
    whileHeld(
        -1,
        transaction -> {
          transaction.delete(ledger.ranges(), range.id());
          changeStep(
              transaction,
              state ->
                  new Ledger.StepState(
                      state.step(),
                      state.round(),
                      Counts.merge(state.counts(), tally.counts()),
                      state.again()));
        });
    ended = true;
  }

  synchronized void askForAnotherRound() {
    whileHeld(
        -1,
        transaction ->
            changeStep(
                transaction,
                state -> new Ledger.StepState(state.step(), state.round(), state.counts(), true)));
  }

  private void changeStep(
      MetadataStore.Transaction transaction, UnaryOperator<Ledger.StepState> change) {
    transaction.put(
        ledger.openSteps(),
        range.step(),
        change.apply(transaction.get(ledger.openSteps(), range.step()).orElseThrow()));
  }

  /**
   * If the ledger has {@code newVersion} already, the work was committed and only its reply was
   * lost.
   */
  private void whileHeld(long newVersion, Consumer<MetadataStore.Transaction> work) {
    AtomicBoolean tried = new AtomicBoolean();
    try {
      boolean held =
          !ended
              && store.transact(transaction -> {
                Claim stored =
                    transaction
                        .get(ledger.ranges(), range.id())
                        .map(Range::claim)
                        .orElse(Claim.FREE);
                boolean current =
                    stored.isLeasedTo(worker)
                        && stored.version() == range.claim().version()
                        && keepsSlot(transaction);
                if (current) {
                  tried.set(true);
                  work.accept(transaction);
                }
                return current || (stored.owner().equals(worker) && stored.version() == newVersion);
              });
      if (!held) {
        throw tried.get()
            ? new OutageException(endMessage(), null)
            : new TooLateException(endMessage());
      }
    } catch (RuntimeException e) {
      ended = true;
      throw e;
    }
  }

  /** Once the lease may have run out, another range may have been given its slot. */
  private boolean keepsSlot(MetadataStore.Transaction transaction) {
    Instant now = scheduler.instant();
    return range.claim().until().minus(MARGIN).isAfter(now)
        || takeSlot(transaction, ledger, range, now);
  }

  boolean isEnded() {
    return ended;
  }

  private String endMessage() {
    return "The lease on a range of " + range.table() + " has ended.";
  }

  @Override
  public void close() {
    ended = true;
    renewer.shutdownNow();
  }
}
