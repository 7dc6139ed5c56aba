package dev.tideway.core.source;

import dev.tideway.core.NewerFormatException;
import dev.tideway.core.TidewayException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeParseException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A shard equals Spanner at {@code through}, rejected rows aside.
 *
 * @param applied the changes applied in this epoch
 * @param rejected the changes rejected in this epoch
 * @param mends how many replays and repairs have written to it in this epoch
 * @param sealed whether the application has taken the shard back, so that nothing of this epoch may
 *     be written to it
 */
public record Checkpoint(
    long epoch, Instant through, long applied, long rejected, long mends, boolean sealed) {
  /** How far a shard can be behind: no change stream keeps its changes for longer. */
  public static final Duration LONGEST_LAG = Duration.ofDays(31);

  private static final int VERSION = 1;

  /** A later format says so in front of the time, which needs no DDL. */
  private static final Pattern VERSIONED = Pattern.compile("v(\\d{1,9}):");

  public Checkpoint(long epoch, Instant through, long applied, long rejected) {
    this(epoch, through, applied, rejected, 0, false);
  }

  public Checkpoint advancedTo(Instant later, long moreApplied, long moreRejected) {
    return new Checkpoint(
        epoch, later, applied + moreApplied, rejected + moreRejected, mends, sealed);
  }

  public Checkpoint asMended() {
    return new Checkpoint(epoch, through, applied, rejected, mends + 1, sealed);
  }

  public Checkpoint asSealed() {
    return new Checkpoint(epoch, through, applied, rejected, mends, true);
  }

  /** Reads the text in which a shard keeps {@code through}. */
  public static Instant parseThrough(String text) {
    Matcher versioned = VERSIONED.matcher(text);
    if (versioned.lookingAt()) {
      NewerFormatException.refuse(
          "The shard's checkpoint", Long.parseLong(versioned.group(1)), VERSION);
    }
    try {
      return Instant.parse(text);
    } catch (DateTimeParseException e) {
      throw new TidewayException(
          "The shard's checkpoint holds no time in its column through. Undo the edit, or restore the shard.",
          e);
    }
  }
}
