package dev.tideway.core.store;

import dev.tideway.core.settings.Settings;
import java.time.Instant;
import java.util.Optional;

/**
 * When a Spanner database was last made equal to its source. The way back needs every change since.
 */
public final class LastCopy {
  private static final Shelf<Instant> ENDS = new Shelf<>("copy/1/ends", Instant.class);

  private LastCopy() {}

  public static void endsNow(MetadataStore.Transaction transaction, Settings settings) {
    transaction.put(ENDS, settings.databasePath(), Instant.now());
  }

  public static Optional<Instant> end(MetadataStore store, Settings settings) {
    return store.read(view -> view.get(ENDS, settings.databasePath()));
  }
}
