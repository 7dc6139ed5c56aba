/** Plumbing that the local stack's packages share. Not for other modules. */
@NullMarked
package dev.tideway.localstack.internal;

import org.jspecify.annotations.NullMarked;
