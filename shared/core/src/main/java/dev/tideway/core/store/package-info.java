/** Where Tideway keeps things: files, dead letters and its own metadata. */
@NullMarked
package dev.tideway.core.store;

import org.jspecify.annotations.NullMarked;
