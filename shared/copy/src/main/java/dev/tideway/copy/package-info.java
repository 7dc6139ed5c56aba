/**
 * The bulk copy. {@link dev.tideway.copy.CopyControl} plans and sequences it, and {@link
 * dev.tideway.copy.CopyWorker} copies key ranges; the ledger is all that they share.
 */
@NullMarked
package dev.tideway.copy;

import org.jspecify.annotations.NullMarked;
