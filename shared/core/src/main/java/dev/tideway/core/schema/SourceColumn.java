package dev.tideway.core.schema;

/**
 * A column of the source.
 *
 * @param mandatory whether an insert must give it a value
 */
public record SourceColumn(
    String name,
    String typeName,
    SourceType type,
    boolean nullable,
    boolean generated,
    boolean mandatory) {}
