package dev.tideway.core;

import dev.tideway.core.settings.Secrets;
import dev.tideway.core.store.FileStore;
import java.util.Map;

/** What a process has around it: its environment variables, files and secrets. */
public record Surroundings(Map<String, String> environment, FileStore files, Secrets secrets) {}
