package dev.tideway.core.source;

import dev.tideway.core.value.RowKey;
import java.util.Set;

/** The shard objects to the data of some row in a write, with one of its listed data errors. */
public final class RowException extends Exception {
  private static final long serialVersionUID = 1;

  private final boolean curable;

  private final transient Set<Culprit> culprits;

  /** A row, by its table and key. */
  public record Culprit(String table, RowKey key) {}

  /** An objection is curable when it depends on other rows, as a foreign or unique key does. */
  public RowException(String reason, boolean curable) {
    this(reason, curable, Set.of());
  }

  /** Where it is known which of the written rows are at fault. */
  public RowException(String reason, boolean curable, Set<Culprit> culprits) {
    super(reason, null, false, false);
    this.curable = curable;
    this.culprits = culprits;
  }

  public boolean blames(String table, RowKey key) {
    return culprits.contains(new Culprit(table, key));
  }

  public boolean isCurable() {
    return curable;
  }
}
