package dev.tideway.core.store;

/**
 * A set of named records of one type in the {@link MetadataStore}.
 *
 * @param scope carries the format version of the records, as in {@code copy/1/runs}
 */
public record Shelf<T>(String scope, Class<T> type) {}
