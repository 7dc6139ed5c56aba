package dev.tideway.cli;

import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.store.StagedFiles;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.spanner.ddl.Ddl;
import dev.tideway.spanner.ddl.SchemaDesign;

/** {@code tideway schema}. It needs no Spanner. */
public final class SchemaCommand {
  private SchemaCommand() {}

  public static Outcome run(Invocation invocation) {
    Settings settings = invocation.settings();
    settings.require(SourceSettings.SOURCE_CONFIG);
    SourceAccess access =
        SourceAccess.of(
            settings,
            GoogleCloud.surroundings(invocation.environment()),
            ConnectionLimits.forCopy(settings));
    try (StagedFiles staged = access.staged();
        Shards shards = Shards.open(access)) {
      Ddl ddl = SchemaDesign.of(settings, shards);
      return new Outcome(ExitStatus.CLEAN, ddl, ddl.text());
    }
  }
}
