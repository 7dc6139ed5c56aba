package dev.tideway.core.store;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row that was not written, in the templates' line format. A filtered row has no cause. */
public record DeadLetter(
    Map<String, @Nullable Object> message,
    @JsonProperty("error_message") @JsonInclude @Nullable String cause) {}
