package dev.tideway.core;

import com.google.common.collect.Lists;
import java.util.List;
import java.util.Optional;
import java.util.function.BiConsumer;

/** Finds the few items for which a database refuses many. */
public final class Halving {
  /** One try with some items. It gives the objection, if there is one. */
  public interface Attempt<T, O, X extends Exception> {
    Optional<O> run(List<T> items) throws X;
  }

  private Halving() {}

  /**
   * Tries the items, then halves of those that are refused, in order, until each culprit stands
   * alone.
   */
  public static <T, O, X extends Exception> void isolate(
      List<T> items, Attempt<T, O, X> attempt, BiConsumer<T, O> culprits) throws X {
    Optional<O> objection = items.isEmpty() ? Optional.empty() : attempt.run(items);
    if (objection.isEmpty()) {
      return;
    }
    if (items.size() == 1) {
      culprits.accept(items.getFirst(), objection.get());
      return;
    }
    for (List<T> half : halves(items)) {
      isolate(half, attempt, culprits);
    }
  }

  /** Of two items or more. */
  public static <T> List<List<T>> halves(List<T> items) {
    return Lists.partition(items, (items.size() + 1) / 2);
  }
}
