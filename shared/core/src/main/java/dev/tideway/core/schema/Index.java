package dev.tideway.core.schema;

import java.util.List;

/**
 * An index other than a table's key.
 *
 * @param columns without any expressions
 * @param partial whether it is not simply over whole columns of all rows
 */
public record Index(String name, List<String> columns, boolean unique, boolean partial) {}
