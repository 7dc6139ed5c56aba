package dev.tideway.replicate;

import dev.tideway.core.source.Checkpoint;

/**
 * What a writer does with a batch, given the checkpoint that it has locked. All of replication's
 * safety rests here.
 */
enum WriterRule {
  /** The shard has it already, has moved on to a later epoch, or is sealed. */
  DUPLICATE,
  /** Apply the changes later than the checkpoint. */
  APPLY,
  /** Something before it is missing. Ask for a rewind to the checkpoint. */
  GAP;

  static WriterRule judge(Checkpoint checkpoint, Batch batch) {
    if (checkpoint.sealed()
        || batch.epoch() < checkpoint.epoch()
        || !batch.through().isAfter(checkpoint.through())) {
      return DUPLICATE;
    }
    return batch.after().isAfter(checkpoint.through()) ? GAP : APPLY;
  }
}
