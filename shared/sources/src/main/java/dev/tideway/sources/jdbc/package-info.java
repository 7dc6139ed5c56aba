/** What all SQL databases share. Each supplies a {@link dev.tideway.sources.jdbc.SqlDialect}. */
@NullMarked
package dev.tideway.sources.jdbc;

import org.jspecify.annotations.NullMarked;
