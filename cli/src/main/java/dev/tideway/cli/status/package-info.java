/** Where a migration stands, for a terminal and for a browser. */
@NullMarked
package dev.tideway.cli.status;

import org.jspecify.annotations.NullMarked;
