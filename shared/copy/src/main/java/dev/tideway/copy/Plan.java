package dev.tideway.copy;

import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.Set;

/** Checked work for the range ledger: a copy, or a comparison. */
public interface Plan {
  Migration migration();

  List<Step> steps();

  List<LeftOut> leftOut();

  List<String> warnings();

  /**
   * The tables that were seen to have rows. It takes a query each, so they are not always looked
   * at.
   */
  default Set<String> tablesFoundFilled() {
    return Set.of();
  }
}
