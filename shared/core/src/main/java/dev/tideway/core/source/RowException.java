package dev.tideway.core.source;

/** The shard objects to the data of some row in a write, with one of its listed data errors. */
public final class RowException extends Exception {
  private static final long serialVersionUID = 1;

  private final boolean curable;

  /** An objection is curable when it depends on other rows, as a foreign or unique key does. */
  public RowException(String reason, boolean curable) {
    super(reason, null, false, false);
    this.curable = curable;
  }

  public boolean isCurable() {
    return curable;
  }
}
