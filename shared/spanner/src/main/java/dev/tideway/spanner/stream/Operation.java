package dev.tideway.spanner.stream;

/** What a transaction did to a row. */
public enum Operation {
  INSERT,
  UPDATE,
  DELETE
}
