/** Whole rows between the two sides, through the mapping and the transformer. */
@NullMarked
package dev.tideway.core.rows;

import org.jspecify.annotations.NullMarked;
