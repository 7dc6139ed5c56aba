/** A transformer to start from. */
@NullMarked
package dev.tideway.example;

import org.jspecify.annotations.NullMarked;
