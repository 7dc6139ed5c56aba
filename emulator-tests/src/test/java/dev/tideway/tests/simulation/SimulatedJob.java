package dev.tideway.tests.simulation;

import com.google.common.collect.Maps;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.FileStore;
import java.util.Collection;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * A job and Tideway's own stores. A subclass of a job plants a bug by wrapping one of its ways to
 * the outside.
 */
public abstract class SimulatedJob {
  public static final Settings SETTINGS =
      Settings.parse(
          Map.of(
              "projectId",
              "p",
              "instanceId",
              "in",
              "databaseId",
              "db",
              "changeStreamName",
              "Changes",
              "sourceType",
              "mysql",
              "outputDirectory",
              "gs://bucket/out"));

  protected final Simulation simulation;
  protected final MemoryStore metadata = new MemoryStore();
  protected final SortedMap<String, byte[]> bucket = new TreeMap<>();

  protected SimulatedJob(Simulation simulation) {
    this.simulation = simulation;
  }

  /** Starts its processes, and ends the simulation once its work is done. */
  public abstract void start();

  /** Where a process stores letters. */
  protected FileStore files(Node node) {
    return new MemoryFiles(node, bucket);
  }

  protected final Collection<byte[]> filesOfRejections() {
    return Maps.filterKeys(bucket, path -> path.contains("/severe/")).values();
  }
}
