/** The demo: a small shop, moved into Spanner and back. */
@NullMarked
package dev.tideway.cli.demo;

import org.jspecify.annotations.NullMarked;
