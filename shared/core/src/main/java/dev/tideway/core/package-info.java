/** Errors and small helpers that every module shares. */
@NullMarked
package dev.tideway.core;

import org.jspecify.annotations.NullMarked;
