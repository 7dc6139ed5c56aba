package dev.tideway.localstack;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** What Linux reports about sockets and processes. */
final class Proc {
  private static final String LISTENING = "0A";

  private Proc() {}

  static boolean listensOnLoopbackOnly(int port) throws IOException {
    List<String> addresses = new ArrayList<>();
    for (Path table : List.of(Path.of("/proc/net/tcp"), Path.of("/proc/net/tcp6"))) {
      for (String line : Files.exists(table) ? Files.readAllLines(table) : List.<String>of()) {
        List<String> fields = Splitter.on(' ').omitEmptyStrings().splitToList(line);
        if (fields.get(3).equals(LISTENING) && fields.get(1).endsWith(":%04X".formatted(port))) {
          addresses.add(fields.get(1));
        }
      }
    }
    // 127.0.0.1, plain or mapped into IPv6.
    return !addresses.isEmpty()
        && addresses.stream().allMatch(address -> address.matches("(0{16}FFFF0000)?0100007F:.*"));
  }

  /** Unlike {@link ProcessHandle#isAlive}, false for a process that nobody has reaped yet. */
  static boolean isRunning(long pid) {
    try {
      return !Files.readString(Path.of("/proc/" + pid + "/status")).contains("State:\tZ");
    } catch (IOException gone) {
      return false;
    }
  }
}
