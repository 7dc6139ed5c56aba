/** Spanner through its generated v1 client: schema, reads, commits and Tideway's metadata. */
@NullMarked
package dev.tideway.spanner;

import org.jspecify.annotations.NullMarked;
