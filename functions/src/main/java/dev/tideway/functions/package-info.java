/** The deployed entry points. They hold transport and nothing else. */
@NullMarked
package dev.tideway.functions;

import org.jspecify.annotations.NullMarked;
