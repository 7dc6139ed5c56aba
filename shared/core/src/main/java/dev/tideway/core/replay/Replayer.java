package dev.tideway.core.replay;

import java.util.List;
import tools.jackson.databind.JsonNode;

/** How one job tries its own dead letters again. */
public interface Replayer {
  boolean recognises(JsonNode message);

  /** Gives each letter its outcome. What it applies is durable when it returns. */
  void retry(List<Letter> letters);

  /** Where letters go whose rows the transformer now filters out. */
  String filteredDirectory();
}
