/** Spanner's DDL for a source database. */
@NullMarked
package dev.tideway.spanner.ddl;

import org.jspecify.annotations.NullMarked;
