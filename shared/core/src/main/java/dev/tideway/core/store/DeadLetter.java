package dev.tideway.core.store;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One rejected row and why, in the templates' line format. */
public record DeadLetter(
    Map<String, @Nullable Object> message, @JsonProperty("error_message") String cause) {}
