/** Trying dead letters again. The jobs say how; this keeps the files. */
@NullMarked
package dev.tideway.core.replay;

import org.jspecify.annotations.NullMarked;
