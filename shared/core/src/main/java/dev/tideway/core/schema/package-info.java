/** The two schemas, and how their tables and columns pair up. */
@NullMarked
package dev.tideway.core.schema;

import org.jspecify.annotations.NullMarked;
