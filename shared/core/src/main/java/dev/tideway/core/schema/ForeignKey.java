package dev.tideway.core.schema;

import java.util.List;

/**
 * A reference from one table to another, or to itself. Interleaving counts as one.
 *
 * @param followsUpdates whether a change of the parent's columns changes the rows that refer to
 *     them
 */
public record ForeignKey(
    String name,
    String table,
    List<String> columns,
    String parent,
    List<String> parentColumns,
    OnDelete onDelete,
    boolean followsUpdates) {
  public ForeignKey(
      String name,
      String table,
      List<String> columns,
      String parent,
      List<String> parentColumns,
      OnDelete onDelete) {
    this(name, table, columns, parent, parentColumns, onDelete, false);
  }

  /** What deleting a parent row does to the rows that refer to it. */
  public enum OnDelete {
    REFUSE,
    DELETE,
    CHANGE
  }

  /** Stands for the name of an interleaving, which has none. No constraint can be called this. */
  public static final String INTERLEAVING = "(interleaving)";

  /** From a rule as the information schema spells it. */
  public static OnDelete rule(String text) {
    return text.equals("CASCADE")
        ? OnDelete.DELETE
        : text.startsWith("SET") ? OnDelete.CHANGE : OnDelete.REFUSE;
  }

  public boolean cascades() {
    return onDelete != OnDelete.REFUSE;
  }

  public boolean isInterleaving() {
    return name.equals(INTERLEAVING);
  }
}
