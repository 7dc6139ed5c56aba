package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.Json;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How a command ended, and what it printed. */
public record Result(int status, String out, String err) {
  public JsonNode json() {
    return Json.read(out, JsonNode.class);
  }

  public long number(String name) {
    return json().required(name).asLong();
  }

  @CanIgnoreReturnValue
  public Result expect(int expected) {
    assertThat(status).as(err).isEqualTo(expected);
    return this;
  }

  /** Read, written, filtered and rejected. */
  public List<Long> counts() {
    return Stream.of("read", "written", "filtered", "rejected").map(this::number).toList();
  }
}
