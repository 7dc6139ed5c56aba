package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;

/** What the templates' commands carry and Tideway has no use for. It is accepted, and ignored. */
final class IgnoredSettings {
  private static final String TEMPLATE_PARAMETERS =
      "uniformizationStageCountHint failureInjectionParameter spannerMetadataTableName changeStreamMetadataDatabase";

  /** As pipeline options, and as gcloud's flags. */
  private static final String DATAFLOW_OPTIONS =
      """
      project zone workerRegion workerZone jobName appName labels additionalUserLabels
      workerMachineType machineType launcherMachineType numWorkers maxNumWorkers maxWorkers
      autoscalingAlgorithm diskSizeGb workerDiskType numberOfWorkerHarnessThreads resourceHints
      experiments additionalExperiments additionalPipelineOptions dataflowServiceOptions
      network subnetwork usePublicIps disablePublicIps ipConfiguration serviceAccount
      serviceAccountEmail dataflowKmsKey kmsKeyName tempLocation gcpTempLocation stagingLocation
      templateFileGcsLocation containerSpecGcsPath templateLocation sdkContainerImage streaming
      enableStreamingEngine flexRSGoal update transformNameMappings defaultWorkerLogLevel
      defaultSdkHarnessLogLevel sdkHarnessLogLevelOverrides workerLogLevelOverrides dumpHeapOnOOM
      saveHeapDumpsToGcsPath enableLauncherVmSerialPortLogging
      """;

  private static final ImmutableSet<String> NAMES =
      Splitter.on(CharMatcher.whitespace())
          .omitEmptyStrings()
          .splitToStream(TEMPLATE_PARAMETERS + " " + DATAFLOW_OPTIONS)
          .map(IgnoredSettings::fold)
          .collect(ImmutableSet.toImmutableSet());

  private IgnoredSettings() {}

  static boolean includes(String name, String value) {
    return NAMES.contains(fold(name))
        || (name.equals(Catalog.RUNNER.name()) && value.matches("(Dataflow|Direct)Runner"));
  }

  private static String fold(String name) {
    return Ascii.toLowerCase(CharMatcher.anyOf("-_").removeFrom(name));
  }
}
