package dev.tideway.core.mapping;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import java.util.Map;
import java.util.Set;

/**
 * How one set of names, of tables or of a table's columns, differs in Spanner. Names that it does
 * not mention pair by spelling.
 *
 * @param renamed Spanner's name by the source's
 * @param dropped names of the source that have no counterpart
 * @param added names of Spanner that have none
 */
public record Renames(Map<String, String> renamed, Set<String> dropped, Set<String> added) {
  public static final Renames NONE = of(Map.of());

  /** A space around a name may count in the source, but never in Spanner. */
  static Renames of(Map<String, String> renamed) {
    return new Renames(
        ImmutableMap.copyOf(Maps.transformValues(renamed, String::strip)), Set.of(), Set.of());
  }
}
