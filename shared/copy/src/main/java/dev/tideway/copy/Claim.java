package dev.tideway.copy;

import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;

/**
 * Who has a range, and how it has fared. Nobody else takes the range before {@code until}, except
 * that any task may lease one that is only queued.
 *
 * @param slot the connection to its server that it was last given
 * @param owner the worker that leased it last
 * @param version rises with each save by the owner, which tells a save whose reply was lost from
 *     one that failed
 * @param setbacks tasks sent since it last made progress
 * @param trouble the last thing that went wrong
 */
record Claim(
    State state,
    Instant until,
    String slot,
    String owner,
    long version,
    int setbacks,
    String trouble) {
  static final Claim FREE = new Claim(State.WAITING, Instant.EPOCH, "", "", 0, 0, "");

  /** Short, so that a killed copy resumes soon. Its holder renews it many times over. */
  static final Duration LEASE = Duration.ofSeconds(15);

  private static final int MAX_SETBACKS = 8;
  private static final Duration FIRST_SILENCE = Duration.ofSeconds(20);
  private static final Duration MAX_SILENCE = Duration.ofMinutes(10);

  enum State {
    WAITING,
    QUEUED,
    LEASED,
    FAILED
  }

  boolean occupiesWorker(Instant now) {
    return (state == State.QUEUED || state == State.LEASED) && until.isAfter(now);
  }

  boolean needsTask(Instant now) {
    return state != State.FAILED && !until.isAfter(now);
  }

  boolean canBeLeased(Instant now) {
    return state == State.QUEUED || (state == State.LEASED && needsTask(now));
  }

  boolean isLeasedTo(String worker) {
    return state == State.LEASED && owner.equals(worker);
  }

  /** The setbacks before the task that now has it. */
  int failures() {
    return Math.max(0, setbacks - 1);
  }

  boolean hopeless() {
    return setbacks >= MAX_SETBACKS;
  }

  /** A queue may hold a task for minutes, so each further one is waited for twice as long. */
  Claim queued(String freeSlot, Instant now) {
    Duration silence =
        Collections.min(List.of(FIRST_SILENCE.multipliedBy(1L << setbacks), MAX_SILENCE));
    return new Claim(
        State.QUEUED, now.plus(silence), freeSlot, owner, version, setbacks + 1, trouble);
  }

  Claim leased(String worker, Instant now) {
    return new Claim(State.LEASED, now.plus(LEASE), slot, worker, version + 1, setbacks, trouble);
  }

  Claim progressed() {
    return new Claim(state, until, slot, owner, version, 0, "");
  }

  Claim released() {
    return new Claim(State.WAITING, Instant.EPOCH, "", owner, version, setbacks, trouble);
  }

  Claim postponed(String why, Instant now) {
    return new Claim(
        State.WAITING,
        now.plusMillis(500L << Math.min(setbacks, 6)),
        "",
        owner,
        version,
        setbacks,
        why);
  }

  Claim failed(String why) {
    return new Claim(State.FAILED, Instant.EPOCH, "", owner, version, setbacks, why);
  }

  /**
   * A new plan forgives everything, and forgets tasks that may have died with their queue. A lease
   * stands.
   */
  Claim resumed() {
    return state == State.LEASED ? progressed() : progressed().released();
  }
}
