/** Starts emulators, databases and functions on loopback, and always stops them. */
@NullMarked
package dev.tideway.localstack;

import org.jspecify.annotations.NullMarked;
