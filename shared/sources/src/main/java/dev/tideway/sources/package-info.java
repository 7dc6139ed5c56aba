/** A package for each kind of source, and here what all of them may share. */
@NullMarked
package dev.tideway.sources;

import org.jspecify.annotations.NullMarked;
