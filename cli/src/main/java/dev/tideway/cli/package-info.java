/** The tideway command. */
@NullMarked
package dev.tideway.cli;

import org.jspecify.annotations.NullMarked;
