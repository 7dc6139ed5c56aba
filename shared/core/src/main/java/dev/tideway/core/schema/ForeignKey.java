package dev.tideway.core.schema;

import java.util.List;

/**
 * A reference from one table to another, or to itself. Interleaving counts as one.
 *
 * @param cascades whether deleting a parent row changes the rows that refer to it
 */
public record ForeignKey(
    String name,
    String table,
    List<String> columns,
    String parent,
    List<String> parentColumns,
    boolean cascades) {
  /** Stands for the name of an interleaving, which has none. No constraint can be called this. */
  public static final String INTERLEAVING = "(interleaving)";

  public boolean isInterleaving() {
    return name.equals(INTERLEAVING);
  }
}
