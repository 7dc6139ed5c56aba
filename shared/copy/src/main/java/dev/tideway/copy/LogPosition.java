package dev.tideway.copy;

import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.source.Source;
import java.util.Map;
import java.util.TreeMap;

/**
 * Where a shard's own log stood before the copy read anything, for the change-capture tool that
 * follows.
 *
 * @param unknown why there is no position; empty when there is one
 */
public record LogPosition(Map<String, String> position, String unknown) {
  static LogPosition of(Source source) {
    try {
      return new LogPosition(new TreeMap<>(source.logPosition()), "");
    } catch (OutageException e) {
      throw e;
    } catch (TidewayException e) {
      return new LogPosition(Map.of(), TidewayException.describe(e));
    }
  }
}
