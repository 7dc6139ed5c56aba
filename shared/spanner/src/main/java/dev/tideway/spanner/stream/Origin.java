package dev.tideway.spanner.stream;

import java.time.Instant;
import java.util.Comparator;

/** A data record's place in the stream, and what it says of its transaction. */
public record Origin(
    Instant commitTime,
    String transactionId,
    String sequence,
    long recordsInTransaction,
    String tag) {
  /** Commit order. A sequence is a number in text, so the shorter is the smaller. */
  public static final Comparator<Origin> ORDER =
      Comparator.comparing(Origin::commitTime)
          .thenComparing(Origin::transactionId)
          .thenComparingInt(origin -> origin.sequence().length())
          .thenComparing(Origin::sequence);

  public boolean isSameTransaction(Origin other) {
    return commitTime.equals(other.commitTime) && transactionId.equals(other.transactionId);
  }
}
