package dev.tideway.cli.runner;

import dev.tideway.core.TidewayException;
import dev.tideway.localstack.ChildProcess;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** The processes of the deployed shape. One that is killed is replaced, as on Cloud Run. */
final class Services {
  private final Map<String, ChildProcess> running = new ConcurrentHashMap<>();
  private final Consumer<String> notices;

  Services(Consumer<String> notices) {
    this.notices = notices;
  }

  void add(String name, ChildProcess process) {
    running.put(name, process);
  }

  /** Throws if one has stopped of its own accord, as it would do again. */
  void keepAlive() {
    running.replaceAll((name, process) -> process.isAlive() ? process : replace(name, process));
  }

  private ChildProcess replace(String name, ChildProcess ended) {
    if (!ended.wasKilled()) {
      throw new TidewayException(
          "The %s has stopped. Run the same command again to resume. Its last words: %s"
              .formatted(name, ended.logTail()));
    }
    notices.accept("The " + name + " was killed, and starts again.");
    return ended.startAgain();
  }
}
