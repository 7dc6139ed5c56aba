package dev.tideway.functions;

import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.BatchWriter;
import dev.tideway.spanner.Migration;
import java.util.Map;

/**
 * Applies the batch that Pub/Sub pushes, from a shard's topic or the dead-letter topic. Any status
 * but 200 brings the batch again.
 */
public final class WriterFunction extends JsonFunction<Push> {
  private final Migration migration = new Deployment(System.getenv()).openForReplication();
  private final BatchMessages messages = new BatchMessages(migration.files(), migration.settings());
  private final BatchWriter writer = new BatchWriter(migration);

  public WriterFunction() {
    super(Push.class);
  }

  @Override
  Object handle(Push push) {
    messages.deliver(push.bytes(), writer::write);
    return Map.of();
  }
}
