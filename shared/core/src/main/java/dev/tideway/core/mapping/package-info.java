/** What the user says about names that differ between the source and Spanner. */
@NullMarked
package dev.tideway.core.mapping;

import org.jspecify.annotations.NullMarked;
