/**
 * Change streams: their records, their queries, and the merge of their partitions by commit time.
 */
@NullMarked
package dev.tideway.spanner.stream;

import org.jspecify.annotations.NullMarked;
