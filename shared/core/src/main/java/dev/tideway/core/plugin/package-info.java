/** Users' own code: loading it, and the values that it takes and gives. */
@NullMarked
package dev.tideway.core.plugin;

import org.jspecify.annotations.NullMarked;
