/** MySQL. */
@NullMarked
package dev.tideway.sources.mysql;

import org.jspecify.annotations.NullMarked;
