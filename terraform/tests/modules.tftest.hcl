# Each module alone: the grants and limits that no emulator checks.
mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  name                = "tideway"
  project_id          = "acme-prod"
  region              = "europe-west1"
  artifacts_directory = "../functions/target"
  subnetwork          = "databases"
  host_project        = "acme-network"
  target_tags         = ["mysql"]

  settings = {
    spannerProjectId  = "acme-prod"
    instanceId        = "main"
    databaseId        = "shop"
    metadataInstance  = "main"
    metadataDatabase  = "tideway-metadata"
    changeStreamName  = "everything"
    extraFilesToStage = "gs://acme-inputs/trust.p12,projects/p/locations/europe-west1/secrets/key"
  }

  shard_list = [for index in range(25) : {
    logicalShardId   = "s${index}"
    host             = "10.0.0.${index % 3}"
    port             = null
    secretManagerUri = "projects/p/secrets/password/versions/2"
  }]
}

run "foundation" {
  module {
    source = "./modules/foundation"
  }

  assert {
    condition     = !google_storage_bucket.data.force_destroy && google_spanner_database.metadata.deletion_protection
    error_message = "Destroy must leave dead letters and the metadata."
  }

  assert {
    condition     = one(one(google_storage_bucket.data.lifecycle_rule).condition).matches_prefix == tolist(["dlq/tmp_batches/"])
    error_message = "No dead letter may expire."
  }

  assert {
    condition     = alltrue([for bucket in [google_storage_bucket.data, google_storage_bucket.code] : bucket.public_access_prevention == "enforced"])
    error_message = "No bucket may become public."
  }

  assert {
    condition     = alltrue([for api in google_project_service.api : !api.disable_on_destroy])
    error_message = "Destroy must not disable the project's APIs."
  }

  assert {
    condition     = one(google_compute_firewall.source[0].source_ranges) == "10.8.0.0/22" && one(one(google_compute_firewall.source[0].allow).ports) == "3306"
    error_message = "The firewall must open only the shards' port, only to the subnetwork."
  }

  assert {
    condition     = google_compute_subnetwork_iam_member.run_agent[0].project == "acme-network"
    error_message = "Cloud Run must be allowed to use a Shared VPC's subnetwork."
  }
}

run "account" {
  module {
    source = "./modules/account"
  }

  variables {
    foundation    = run.foundation.shared
    component     = "writer"
    database_role = "roles/spanner.databaseReader"
  }

  assert {
    condition = { for grant in google_spanner_database_iam_member.this : grant.database => grant.role } == {
      shop             = "roles/spanner.databaseReader"
      tideway-metadata = "roles/spanner.databaseUser"
    }
    error_message = "Grants must be on the two databases."
  }

  assert {
    condition = { for grant in google_storage_bucket_iam_member.this : grant.bucket => grant.role } == {
      acme-prod-tideway      = "roles/storage.objectUser"
      acme-prod-tideway-code = "roles/storage.objectViewer"
      acme-inputs            = "roles/storage.objectViewer"
    }
    error_message = "Only the data bucket may be written."
  }

  assert {
    condition     = one(values(google_secret_manager_secret_iam_member.this)).secret_id == "password" && one(values(google_secret_manager_regional_secret_iam_member.this)).secret_id == "key"
    error_message = "Each named secret needs its own grant."
  }

  assert {
    condition     = length(google_project_iam_member.metrics) == 0
    error_message = "Nothing may be granted on the project unasked."
  }
}

run "an_account_that_only_calls" {
  module {
    source = "./modules/account"
  }

  variables {
    foundation = run.foundation.shared
    component  = "push"
  }

  assert {
    condition     = length(google_spanner_database_iam_member.this) + length(google_storage_bucket_iam_member.this) + length(google_secret_manager_secret_iam_member.this) == 0
    error_message = "A caller must reach no data."
  }
}

run "function" {
  module {
    source = "./modules/function"
  }

  variables {
    foundation  = run.foundation.shared
    component   = "f"
    entry_point = "F"
    account     = { email = "f@acme-prod.iam.gserviceaccount.com" }
    caller      = { member = "serviceAccount:tideway-push@acme-prod.iam.gserviceaccount.com" }
    limits      = { cpu = 1, memory_gib = 2, timeout_seconds = 540, concurrency = 10, max_instances = 3 }
  }

  assert {
    condition     = google_cloudfunctions2_function.this.service_config[0].ingress_settings == "ALLOW_INTERNAL_ONLY"
    error_message = "A function must not face the internet."
  }

  assert {
    condition     = google_cloud_run_v2_service_iam_member.caller.role == "roles/run.invoker" && google_cloud_run_v2_service_iam_member.caller.member == "serviceAccount:tideway-push@acme-prod.iam.gserviceaccount.com"
    error_message = "The caller needs run.invoker on the service."
  }

  assert {
    condition     = google_cloudfunctions2_function.this.service_config[0].timeout_seconds == 540 && google_cloudfunctions2_function.this.service_config[0].max_instance_count == 3
    error_message = "The service's defaults must not apply."
  }

  assert {
    condition     = one(google_cloudfunctions2_function.this.service_config[0].direct_vpc_network_interface).subnetwork == "projects/acme-network/regions/europe-west1/subnetworks/databases"
    error_message = "A function must reach the source's network."
  }
}

run "pushes" {
  module {
    source = "./modules/pushes"
  }

  variables {
    foundation      = run.foundation.shared
    endpoints       = { shard = "https://writer.example" }
    caller          = { email = "push@acme-prod.iam.gserviceaccount.com" }
    publisher       = "serviceAccount:tideway-poller@acme-prod.iam.gserviceaccount.com"
    ordered         = true
    backoff_seconds = { min = 1, max = 60 }
    dead_letter     = { topic = "projects/acme-prod/topics/dead" }
  }

  assert {
    condition     = google_pubsub_subscription.this["shard"].expiration_policy[0].ttl == ""
    error_message = "A subscription must never expire."
  }

  assert {
    condition     = google_pubsub_subscription.this["shard"].ack_deadline_seconds == 600 && google_pubsub_subscription.this["shard"].enable_message_ordering
    error_message = "Pushes must be ordered, and have the longest deadline."
  }

  assert {
    condition     = google_pubsub_subscription.this["shard"].push_config[0].oidc_token[0].audience == "https://writer.example"
    error_message = "A token's audience must be the function."
  }

  assert {
    condition     = google_pubsub_subscription_iam_member.dead_lettering["shard"].role == "roles/pubsub.subscriber" && google_pubsub_subscription_iam_member.dead_lettering["shard"].member == "serviceAccount:service-123456789@gcp-sa-pubsub.iam.gserviceaccount.com"
    error_message = "Dead-lettering needs Pub/Sub's agent to be a subscriber."
  }
}

run "copy" {
  module {
    source = "./modules/copy"
  }

  variables {
    foundation = run.foundation.shared
    max_tasks  = 200
  }

  assert {
    condition     = google_cloud_tasks_queue.ranges.rate_limits[0].max_concurrent_dispatches == 24
    error_message = "Three hosts take eight connections each."
  }

  assert {
    condition     = can(regex("^tideway-ranges-[0-9a-f]{8}$", google_cloud_tasks_queue.ranges.name))
    error_message = "The queue's name must be new after a destroy."
  }

  assert {
    condition     = google_cloud_tasks_queue_iam_member.control.role == "roles/cloudtasks.enqueuer" && google_cloud_tasks_queue_iam_member.control.member == "serviceAccount:tideway-control@acme-prod.iam.gserviceaccount.com"
    error_message = "The control function must enqueue."
  }

  assert {
    condition     = google_service_account_iam_member.control_acts_as_tasks.role == "roles/iam.serviceAccountUser" && google_service_account_iam_member.control_acts_as_tasks.member == "serviceAccount:tideway-control@acme-prod.iam.gserviceaccount.com" && endswith(google_service_account_iam_member.control_acts_as_tasks.service_account_id, "/tideway-tasks@acme-prod.iam.gserviceaccount.com")
    error_message = "The control function must act as the tasks' account."
  }

  assert {
    condition     = google_project_iam_member.workflow.role == "roles/workflows.invoker" && google_project_iam_member.workflow.member == "serviceAccount:tideway-workflow@acme-prod.iam.gserviceaccount.com"
    error_message = "The workflow must be able to start its successor."
  }
}

run "copy_under_its_own_cap" {
  module {
    source = "./modules/copy"
  }

  variables {
    foundation = run.foundation.shared
    max_tasks  = 10
  }

  assert {
    condition     = google_cloud_tasks_queue.ranges.rate_limits[0].max_concurrent_dispatches == 10
    error_message = "max_tasks must cap the queue."
  }
}

run "replay" {
  module {
    source = "./modules/replay"
  }

  variables {
    foundation      = run.foundation.shared
    writes_spanner  = true
    shard_processes = 1
  }

  assert {
    condition     = google_storage_notification.retry.object_name_prefix == "dlq/retry/" && one(google_storage_notification.retry.event_types) == "OBJECT_FINALIZE"
    error_message = "Only files that arrive in retry/ may start a replay."
  }

  assert {
    condition     = google_service_account_iam_member.pubsub_signs_pushes.role == "roles/iam.serviceAccountTokenCreator" && google_service_account_iam_member.pubsub_signs_pushes.member == "serviceAccount:service-123456789@gcp-sa-pubsub.iam.gserviceaccount.com"
    error_message = "Pub/Sub's agent must sign pushes."
  }
}

run "replicate" {
  module {
    source = "./modules/replicate"
  }

  variables {
    foundation        = run.foundation.shared
    replay_topic      = "projects/acme-prod/topics/tideway-replay"
    shards_per_writer = 20
    poller            = { cpu = 2, memory_gib = 4, image = "java" }
  }

  assert {
    condition     = !google_cloud_run_v2_service.poller.template[0].containers[0].resources[0].cpu_idle && google_cloud_run_v2_service.poller.template[0].scaling[0].min_instance_count == 1
    error_message = "The poller needs CPU at all times."
  }

  assert {
    condition     = contains(google_cloud_run_v2_service.poller.template[0].containers[0].env[*].value, "europe-west1-pubsub.googleapis.com:443")
    error_message = "Order holds only through a regional endpoint."
  }

  assert {
    condition     = local.instances == { writer-0 = 2, writer-1 = 1, writer-dead = 1 } && output.shard_processes == 11
    error_message = "Writers must be grouped, and counted against the cap."
  }

  assert {
    condition     = google_service_account_iam_member.pubsub_signs_pushes.role == "roles/iam.serviceAccountTokenCreator" && google_service_account_iam_member.pubsub_signs_pushes.member == "serviceAccount:service-123456789@gcp-sa-pubsub.iam.gserviceaccount.com"
    error_message = "Pub/Sub's agent must sign pushes."
  }
}

run "refuses_more_processes_than_connections" {
  command = plan

  module {
    source = "./modules/replicate"
  }

  variables {
    foundation        = merge(run.foundation.shared, { settings = merge(run.foundation.shared.settings, { maxShardConnections = 10 }) })
    replay_topic      = "projects/acme-prod/topics/tideway-replay"
    shards_per_writer = 20
    poller            = { cpu = 2, memory_gib = 4, image = "java" }
  }

  expect_failures = [google_cloud_run_v2_service.poller]
}

# Only a plan: no mock stands in for the gcloud that an apply would run.
run "change_stream" {
  command = plan

  module {
    source = "./modules/replicate"
  }

  variables {
    foundation           = run.foundation.shared
    replay_topic         = "projects/acme-prod/topics/tideway-replay"
    shards_per_writer    = 20
    poller               = { cpu = 2, memory_gib = 4, image = "java" }
    create_change_stream = true
  }

  assert {
    condition     = contains(terraform_data.change_stream[0].triggers_replace, "everything") && startswith(terraform_data.change_stream[0].input.DDL, "CREATE CHANGE STREAM everything FOR ALL OPTIONS (")
    error_message = "The stream must watch every table."
  }
}

run "monitoring" {
  module {
    source = "./modules/monitoring"
  }

  variables {
    foundation            = run.foundation.shared
    workflow              = "tideway-copy"
    dead_batches          = "tideway-dead-batches"
    lag_alert_minutes     = 15
    notification_channels = []
  }

  assert {
    condition     = join(", ", keys(google_monitoring_alert_policy.this)) == "dead batches, dead letters, failed workflow, lag, rejected rows, silent poller"
    error_message = "An alert is missing."
  }

  assert {
    condition     = google_monitoring_alert_policy.this["lag"].conditions[0].condition_threshold[0].threshold_value == 900
    error_message = "Lag is in seconds."
  }

  assert {
    condition     = length(google_monitoring_alert_policy.this["silent poller"].conditions[0].condition_absent) == 1
    error_message = "A silent poller is one whose metrics are absent."
  }
}
