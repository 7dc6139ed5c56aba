package dev.tideway.copy;

import dev.tideway.spanner.Migration;
import java.util.List;

/** Checked work for the range ledger: a copy, or a comparison. */
public interface Plan {
  Migration migration();

  List<Step> steps();

  List<LeftOut> leftOut();

  List<String> warnings();
}
