/** A stand-in for Cloud Storage. */
@NullMarked
package dev.tideway.localstack.storage;

import org.jspecify.annotations.NullMarked;
