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
  private final BatchMessages messages;
  private final BatchWriter writer;

  public WriterFunction() {
    this(new Deployment(System.getenv()));
  }

  WriterFunction(Deployment deployment) {
    super(Push.class, Push.MAX_BYTES);
    Migration migration = deployment.openForReplication();
    this.messages = new BatchMessages(migration.files(), migration.settings());
    this.writer = new BatchWriter(migration);
  }

  @Override
  Object handle(Push push) {
    messages.deliver(push.bytes(), writer::write, writer::report);
    return Map.of();
  }
}
