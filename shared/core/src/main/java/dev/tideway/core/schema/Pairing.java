package dev.tideway.core.schema;

import static java.util.stream.Collectors.toSet;

import dev.tideway.core.mapping.Renames;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Pairs the source's names with Spanner's: first as the user said, then by spelling. */
final class Pairing {
  /** The source's name by Spanner's. */
  final Map<String, String> sourceOf = new HashMap<>();

  /** Why a name of the source has no counterpart. */
  final Map<String, String> leftOut = new TreeMap<>();

  /** New names that Spanner lacks, by the source's. */
  final Map<String, String> dangling = new TreeMap<>();

  /** Renamed names that the source lacks. */
  final List<String> unknown = new ArrayList<>();

  /** Names that could mean several things. */
  final List<String> conflicts = new ArrayList<>();

  private final Set<String> undecided;

  /**
   * Pairs them.
   *
   * @param legalNames the source's names, each with the nearest that Spanner allows
   * @param alias gives another way to spell a name, or the name itself
   */
  Pairing(
      Map<String, String> legalNames,
      List<String> spanner,
      Renames renames,
      UnaryOperator<String> alias) {
    Set<String> source = legalNames.keySet();
    undecided = new LinkedHashSet<>(source);
    var sources = new NameMatcher<>(source, name -> name);
    var targets = new NameMatcher<>(spanner, name -> name);
    Function<String, Optional<String>> inSource =
        name -> sources.find(name).or(() -> sources.find(alias.apply(name)));
    renames
        .renamed()
        .forEach((from, to) ->
            inSource
                .apply(from)
                .ifPresentOrElse(name -> rename(name, to, targets), () -> unknown.add(from)));
    for (String name : renames.dropped()) {
      inSource
          .apply(name)
          .filter(undecided::remove)
          .ifPresent(found -> leftOut.put(found, "the session file drops it"));
    }
    Set<String> reserved =
        renames.added().stream().flatMap(name -> targets.find(name).stream()).collect(toSet());
    List<String> free = spanner.stream().filter(name -> !reserved.contains(name)).toList();
    pairBySpelling(free, name -> name);
    pairBySpelling(free, alias);
    SpannerNames.assign(legalNames)
        .forEach((name, assigned) ->
            targets
                .find(assigned)
                .filter(target ->
                    !reserved.contains(target)
                        && !sourceOf.containsKey(target)
                        && undecided.remove(name))
                .ifPresent(target -> sourceOf.put(target, name)));
    undecided.forEach(name -> leftOut.put(name, "it is missing from Spanner"));
  }

  private void rename(String name, String to, NameMatcher<String> targets) {
    Optional<String> target = targets.find(to);
    if (target.isPresent()) {
      undecided.remove(name);
      String other = sourceOf.put(target.get(), name);
      if (other != null && !other.equals(name)) {
        conflicts.add(
            "Both %s and %s are mapped to Spanner's %s. Give each its own."
                .formatted(other, name, to));
      }
    } else if (!to.equalsIgnoreCase(name)) {
      undecided.remove(name);
      dangling.put(name, to);
      leftOut.put(name, "it is mapped to " + to + ", which is missing from Spanner");
    }
  }

  private void pairBySpelling(List<String> spanner, UnaryOperator<String> spelling) {
    var candidates = new NameMatcher<>(undecided, name -> name);
    for (String target : spanner) {
      if (!sourceOf.containsKey(target)) {
        candidates
            .find(spelling.apply(target))
            .filter(undecided::remove)
            .ifPresent(name -> sourceOf.put(target, name));
        if (candidates.isAmbiguous(spelling.apply(target))) {
          conflicts.add(
              "Several names in the source differ from Spanner's %s only in letter case. Say which you mean with an override."
                  .formatted(target));
        }
      }
    }
  }
}
