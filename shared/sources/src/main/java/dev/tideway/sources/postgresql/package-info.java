/** PostgreSQL. */
@NullMarked
package dev.tideway.sources.postgresql;

import org.jspecify.annotations.NullMarked;
