package dev.tideway.replicate;

import dev.tideway.core.source.RowException;

/** A change that was not applied, and whether time may cure that. */
record Rejection(Change change, String cause, boolean curable) {
  Rejection(Write write, RowException objection) {
    this(write.change(), String.valueOf(objection.getMessage()), objection.isCurable());
  }
}
