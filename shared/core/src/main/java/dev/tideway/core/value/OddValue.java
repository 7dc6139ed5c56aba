package dev.tideway.core.value;

/**
 * A source value that its kind's Java type cannot hold, such as the date 0000-00-00, the timestamp
 * infinity or the decimal NaN, in the source's own words.
 */
public record OddValue(String text) {}
