package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.Json;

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
}
