package dev.tideway.core.schema;

import dev.tideway.core.value.SpannerType;

/** A column in Spanner. */
public record SpannerColumn(
    String name,
    String typeName,
    SpannerType type,
    boolean nullable,
    boolean generated,
    boolean hasDefault) {}
