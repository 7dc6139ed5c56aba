package dev.tideway.copy;

import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** A table, or a column as {@code table.column}, that a copy does not read or does not fill. */
public record LeftOut(String name, String reason) {
  private static final int MAX_NAMED = 20;

  /** One line for each reason. */
  static List<String> summarise(Collection<LeftOut> all) {
    Map<String, List<String>> names =
        all.stream()
            .collect(
                groupingBy(
                    LeftOut::reason,
                    LinkedHashMap::new,
                    Collectors.mapping(LeftOut::name, Collectors.toList())));
    return names.entrySet().stream()
        .map(alike ->
            "Left out, as %s: %s%s."
                .formatted(
                    alike.getKey(),
                    String.join(", ", Iterables.limit(alike.getValue(), MAX_NAMED)),
                    alike.getValue().size() > MAX_NAMED
                        ? " and "
                            + (alike.getValue().size() - MAX_NAMED)
                            + " more, which the report lists"
                        : ""))
        .toList();
  }
}
