package dev.tideway.cli.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Resources;
import dev.tideway.copy.CopyReport;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import tools.jackson.databind.JsonNode;

/** The shipped workflow, wherever it is executed. */
final class CopyWorkflow {
  private CopyWorkflow() {}

  static String source() {
    try {
      return Resources.toString(
          Resources.getResource(CopyWorkflow.class, "/deployment/copy.yaml"), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** From what the last execution returned or, if it failed, raised. */
  static CopyReport reportOf(boolean succeeded, JsonNode result) {
    if (succeeded || result.has("report")) {
      return Json.read((succeeded ? result : result.path("report")).toString(), CopyReport.class);
    }
    List<String> problems =
        result
            .path("body")
            .path("problems")
            .valueStream()
            .map(problem -> problem.asString(""))
            .toList();
    if (result.path("code").asInt(0) == 400 && !problems.isEmpty()) {
      throw new PreflightException(problems);
    }
    throw new TidewayException(
        "The workflow failed: "
            + (problems.isEmpty()
                ? result.path("message").asString("")
                : String.join(" ", problems)));
  }
}
