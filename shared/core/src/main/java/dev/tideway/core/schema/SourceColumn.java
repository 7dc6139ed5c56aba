package dev.tideway.core.schema;

import java.util.Optional;

/**
 * A column of the source.
 *
 * @param type empty when Tideway cannot carry the column's type
 * @param mandatory whether an insert must give it a value
 */
public record SourceColumn(
    String name,
    String typeName,
    Optional<SourceType> type,
    boolean nullable,
    boolean generated,
    boolean mandatory) {}
