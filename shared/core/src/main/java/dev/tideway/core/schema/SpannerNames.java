package dev.tideway.core.schema;

import com.google.common.base.Ascii;
import com.google.common.collect.Collections2;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.tideway.core.Names;
import java.text.Normalizer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Spanner's names for the source's, where it cannot have the same. Both {@code schema} and the
 * pairing use them, so neither needs a mapping file.
 */
public final class SpannerNames {
  private static final int MAX_LENGTH = 120;

  private SpannerNames() {}

  /** ASCII letters, digits and underscores, after a letter. */
  public static String legal(String name) {
    String plain =
        Normalizer.normalize(name, Normalizer.Form.NFD)
            .replaceAll("\\p{M}", "")
            .replaceAll("\\W", "_");
    return Ascii.truncate(plain.matches("[A-Za-z].*") ? plain : "x" + plain, MAX_LENGTH, "");
  }

  public static String legal(SourceTable table) {
    return (table.schema().isEmpty() ? "" : legal(table.schema()) + ".")
        + legal(table.nameInSchema());
  }

  /** For one of several whose legal names differ at most in letter case. */
  static String distinct(String name, String legal) {
    return legal + "_" + Names.fingerprint(List.of(name)).substring(0, 6);
  }

  /** From each name's legal form, a name that no other has. */
  public static Map<String, String> assign(Map<String, String> legalNames) {
    Multiset<String> uses =
        HashMultiset.create(Collections2.transform(legalNames.values(), Ascii::toLowerCase));
    Map<String, String> assigned = new LinkedHashMap<>();
    legalNames.forEach((name, legal) ->
        assigned.put(
            name, uses.count(Ascii.toLowerCase(legal)) > 1 ? distinct(name, legal) : legal));
    return assigned;
  }
}
