/** Comparison of a source with Spanner, by value. */
@NullMarked
package dev.tideway.verify;

import org.jspecify.annotations.NullMarked;
