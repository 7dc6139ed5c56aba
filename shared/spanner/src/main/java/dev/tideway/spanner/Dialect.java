package dev.tideway.spanner;

import static com.google.common.base.Preconditions.checkArgument;

/** What differs between Spanner's two SQL dialects. */
public enum Dialect {
  GOOGLE_SQL("", "`", "@p"),
  POSTGRESQL("public", "\"", "$");

  private final String defaultSchema;
  private final String quote;
  private final String parameterPrefix;

  Dialect(String defaultSchema, String quote, String parameterPrefix) {
    this.defaultSchema = defaultSchema;
    this.quote = quote;
    this.parameterPrefix = parameterPrefix;
  }

  /** The name by which mutations and change records know a table. */
  public String tableName(String schema, String table) {
    return schema.equals(defaultSchema) ? table : schema + "." + table;
  }

  /** Spanner's names hold no quote character and no dot, so there is nothing to escape. */
  public String quote(String name) {
    checkArgument(!name.contains(quote) && !name.contains("\\"), "Not a Spanner name: %s", name);
    return quote + name.replace(".", quote + "." + quote) + quote;
  }

  /** The placeholder for a parameter, counted from 1. */
  public String parameter(int position) {
    return parameterPrefix + position;
  }
}
