locals {
  inputs = flatten([
    for name in ["sessionFilePath", "schemaOverridesFilePath", "transformationJarPath", "shardingCustomJarPath", "jdbcDriverJars", "extraFilesToStage"] :
    compact(split(",", lookup(var.settings, name, "")))
  ])

  # As in trustCertificateKeyStorePassword=projects/P/secrets/S.
  property_secrets = flatten([for shard in var.shard_list :
    regexall("=\\s*(projects/[^/\\s]+(?:/locations/[^/\\s]+)?/secrets/[\\w-]+)", try("${coalesce(shard.url, " ")}&${coalesce(shard.connectionProperties, " ")}", ""))
  ])
}

output "shared" {
  description = "What the other modules build on."
  value = {
    name          = var.name
    project       = var.project_id
    region        = var.region
    version       = trimspace(file("${var.artifacts_directory}/tideway-version.txt"))
    settings      = local.settings
    environment   = { TIDEWAY_SETTINGS = jsonencode(local.settings) }
    shard_ids     = var.spanner_target != null ? [""] : sort(var.shard_list[*].logicalShardId)
    source_hosts  = var.spanner_target != null ? 1 : length(distinct([for shard in var.shard_list : "${shard.host}:${coalesce(shard.port, local.usual_port)}"]))
    networks      = local.networks
    data_bucket   = google_storage_bucket.data.name
    code_bucket   = google_storage_bucket.code.name
    jar           = google_storage_bucket_object.code["jar"].name
    zip           = google_storage_bucket_object.code["zip"].name
    repository    = "projects/${var.project_id}/locations/${var.region}/repositories/${google_artifact_registry_repository.images.repository_id}"
    build_account = google_service_account.build.name
    pubsub_agent  = "serviceAccount:service-${data.google_project.this.number}@gcp-sa-pubsub.iam.gserviceaccount.com"
    metrics       = { for name, descriptor in google_monitoring_metric_descriptor.this : name => descriptor.type }

    spanner_target = var.spanner_target

    metrics_environment = {
      TIDEWAY_METRICS_PROJECT = var.project_id
      TIDEWAY_METRICS_PREFIX  = local.metric_prefix
    }

    input_buckets  = toset([for path in local.inputs : split("/", path)[2] if startswith(path, "gs://")])
    output_buckets = toset([for path in compact([lookup(var.settings, "gcsOutputDirectory", "")]) : split("/", path)[2]])
    secrets = toset([
      for name in concat(var.shard_list[*].secretManagerUri, local.inputs, local.property_secrets) : replace(name, "//versions/[^/]+$/", "")
      if startswith(name, "projects/")
    ])
  }

  depends_on = [
    google_spanner_database.metadata,
    google_artifact_registry_repository_iam_member.build,
    google_project_iam_member.build_logs,
    google_project_iam_member.build_sources,
    google_compute_firewall.source,
    google_compute_subnetwork_iam_member.run_agent,
    google_project_iam_member.run_agent,
  ]
}

output "config" {
  description = "The settings, as a file for --config."
  value       = "gs://${google_storage_bucket.code.name}/${google_storage_bucket_object.config.name}"
}
