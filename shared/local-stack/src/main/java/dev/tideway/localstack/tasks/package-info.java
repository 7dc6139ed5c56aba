/** A stand-in for Cloud Tasks. */
@NullMarked
package dev.tideway.localstack.tasks;

import org.jspecify.annotations.NullMarked;
