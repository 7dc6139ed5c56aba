package dev.tideway.core.schema;

import java.text.Normalizer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Finds a name exactly, or else without regard to letter case where only one candidate fits. */
public final class NameMatcher<T> {
  private final Map<String, T> exact = new HashMap<>();
  private final Map<String, List<T>> folded = new HashMap<>();

  public NameMatcher(Collection<T> candidates, Function<T, String> nameOf) {
    for (T candidate : candidates) {
      String name = nameOf.apply(candidate);
      exact.put(name, candidate);
      folded.computeIfAbsent(fold(name), _ -> new ArrayList<>()).add(candidate);
    }
  }

  public Optional<T> find(String name) {
    List<T> alike = alike(name);
    return alike.size() == 1 ? Optional.of(alike.getFirst()) : Optional.ofNullable(exact.get(name));
  }

  /** Whether several candidates differ from the name only in letter case, and none is exact. */
  public boolean isAmbiguous(String name) {
    return alike(name).size() > 1 && !exact.containsKey(name);
  }

  private List<T> alike(String name) {
    return folded.getOrDefault(fold(name), List.of());
  }

  private static String fold(String name) {
    return Normalizer.normalize(name, Normalizer.Form.NFC).toLowerCase(Locale.ROOT);
  }
}
