# Tideway's settings, in snake case. One that is null keeps the default in docs/settings.md.
# Those of a single copy, such as tables, go in the workflow's argument.

locals {
  settings = {
    spannerProjectId               = coalesce(var.spanner_project_id, var.project_id)
    instanceId                     = var.instance_id
    databaseId                     = var.database_id
    metadataInstance               = coalesce(var.metadata_instance, var.instance_id)
    metadataDatabase               = coalesce(var.metadata_database, "${var.name}-metadata")
    spannerPriority                = var.spanner_priority
    sourceType                     = var.source_type
    namespace                      = var.namespace
    jdbcDriverJars                 = length(var.jdbc_driver_jars) == 0 ? null : join(",", var.jdbc_driver_jars)
    jdbcDriverClassName            = var.jdbc_driver_class_name
    extraFilesToStage              = length(var.extra_files_to_stage) == 0 ? null : join(",", var.extra_files_to_stage)
    disabledAlgorithms             = var.disabled_algorithms
    sessionFilePath                = var.session_file_path
    schemaOverridesFilePath        = var.schema_overrides_file_path
    tableOverrides                 = var.table_overrides
    columnOverrides                = var.column_overrides
    transformationJarPath          = length(var.transformation_jar_path) == 0 ? null : join(",", var.transformation_jar_path)
    transformationClassName        = var.transformation_class_name
    transformationCustomParameters = var.transformation_custom_parameters
    sourceDbTimezoneOffset         = var.source_db_timezone_offset
    allowRounding                  = var.allow_rounding
    maxConnections                 = var.max_connections
    gcsOutputDirectory             = var.gcs_output_directory
    changeStreamName               = var.change_stream_name
    startTimestamp                 = var.start_timestamp
    endTimestamp                   = var.end_timestamp
    isShardedMigration             = var.is_sharded_migration
    filtrationMode                 = var.filtration_mode
    shadowTablePrefix              = var.shadow_table_prefix
    maxShardConnections            = var.max_shard_connections
    shardingCustomJarPath          = length(var.sharding_custom_jar_path) == 0 ? null : join(",", var.sharding_custom_jar_path)
    shardingCustomClassName        = var.sharding_custom_class_name
    shardingCustomParameters       = var.sharding_custom_parameters
    skipDirectoryName              = var.skip_directory_name
    filterEventsDirectoryName      = var.filter_events_directory_name
    dlqRetryMinutes                = var.dlq_retry_minutes
    dlqMaxRetryCount               = var.dlq_max_retry_count
  }
}
