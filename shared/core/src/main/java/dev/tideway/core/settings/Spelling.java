package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import java.util.Comparator;
import java.util.stream.Stream;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** How near a typed name is to a known one, letter case aside. */
final class Spelling {
  /** Longer than any known name. The distance costs the product of the lengths. */
  private static final int MAX_COMPARED = 64;

  private Spelling() {}

  static String nearest(String typed, Stream<String> known) {
    return known.min(Comparator.comparingInt(name -> distance(typed, name))).orElseThrow();
  }

  static boolean isSlipFor(String typed, String known) {
    return distance(typed, known) <= Math.min(2, known.length() / 2);
  }

  private static int distance(String typed, String known) {
    return LevenshteinDistance.getDefaultInstance()
        .apply(
            Ascii.toLowerCase(Ascii.truncate(typed, MAX_COMPARED, "")), Ascii.toLowerCase(known));
  }
}
