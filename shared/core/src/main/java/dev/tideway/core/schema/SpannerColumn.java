package dev.tideway.core.schema;

import dev.tideway.core.value.SpannerType;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A column in Spanner.
 *
 * @param element an array's type of element; OTHER for any other column
 * @param defaultValue the expression; empty when it has none
 */
public record SpannerColumn(
    String name,
    String typeName,
    SpannerType type,
    SpannerType element,
    boolean nullable,
    boolean generated,
    String defaultValue) {
  private static final Pattern LENGTH = Pattern.compile("[\\w ]+\\((\\d{1,9})\\)");

  public boolean hasDefault() {
    return !defaultValue.isEmpty();
  }

  /** The declared length of a STRING or of BYTES. */
  public int maxLength() {
    Matcher length = LENGTH.matcher(typeName);
    return length.matches() ? Integer.parseInt(length.group(1)) : Integer.MAX_VALUE;
  }

  /** A column like one of this array's elements. */
  public SpannerColumn elementColumn() {
    return new SpannerColumn(name, element.name(), element, SpannerType.OTHER, true, false, "");
  }

  /** A form of a wire value in which values that Spanner holds as one are equal. */
  public @Nullable Object normalize(@Nullable Object wire) {
    return wire instanceof List<?> items
        ? items.stream().<@Nullable Object>map(element::normalize).toList()
        : type.normalize(wire);
  }
}
