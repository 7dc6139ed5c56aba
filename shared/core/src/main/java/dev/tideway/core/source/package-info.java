/**
 * What the jobs need from a source database. Each database implements it once, for both directions.
 */
@NullMarked
package dev.tideway.core.source;

import org.jspecify.annotations.NullMarked;
