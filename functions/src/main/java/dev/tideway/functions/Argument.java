package dev.tideway.functions;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The workflow's argument: settings of one run, over those of the deployment. */
final class Argument {
  private Argument() {}

  /** From a JSON object, whose values may be text, numbers, booleans or lists of them. */
  static Settings parse(JsonNode object) {
    if (!object.isObject()) {
      throw new PreflightException(
          "The settings must be a JSON object, such as {\"databaseId\": \"shop\"}.");
    }
    Map<String, String> given = new TreeMap<>();
    object.forEachEntry((name, value) ->
        given.put(
            name,
            (value.isArray() ? value.valueStream() : Stream.of(value))
                .map(item -> text(name, item))
                .collect(joining(","))));
    return Settings.parse(given);
  }

  private static String text(String name, JsonNode value) {
    if (value.isContainer()) {
      throw new PreflightException(name + " must be a single value, or a list of single values.");
    }
    return value.asString("");
  }

  /** The run's settings. Refuses those that the deployment's other functions could not follow. */
  static Settings over(Settings deployment, Settings argument) {
    // The copy function knows only the deployment's metadata database, whatever instance a run
    // writes to.
    Settings job = deployment.withMetadataPinned().overriddenBy(argument);
    Findings findings = new Findings();
    if (!job.metadataPath().equals(deployment.metadataPath())) {
      findings.problem(
          "This deployment keeps its state in "
              + deployment.metadataPath()
              + ". Leave projectId, metadataInstance and metadataDatabase out of the argument.");
    }
    Settings asStored = deployment.overriddenBy(job.withoutSecrets());
    if (!asStored.asMap().entrySet().containsAll(job.asMap().entrySet())) {
      findings.problem(
          "The argument holds a password in plain text, which would have to be stored to reach the copy functions. Give its name in Secret Manager, or encrypt it and give KMSEncryptionKey.");
    }
    if (!job.find(SourceSettings.DISABLED_ALGORITHMS)
        .equals(deployment.find(SourceSettings.DISABLED_ALGORITHMS))) {
      findings.problem(
          "disabledAlgorithms holds for a whole process. Set it in the deployment, and leave it out of the argument.");
    }
    findings.refuseIfAnyProblem();
    return job;
  }
}
