locals {
  topic = "${var.foundation.name}-replay"
}

module "account" {
  source = "../account"
  for_each = {
    replay      = var.writes_spanner ? "roles/spanner.databaseUser" : "roles/spanner.databaseReader"
    replay-push = null
  }

  foundation    = var.foundation
  component     = each.key
  database_role = each.value
}

module "function" {
  source = "../function"

  foundation  = var.foundation
  component   = "replay"
  entry_point = "dev.tideway.functions.ReplayFunction"
  account     = module.account["replay"].this
  caller      = module.account["replay-push"].this
  environment = { TIDEWAY_SHARD_PROCESSES = var.shard_processes }

  # One at a time: two replays would only try the same letters.
  limits = { cpu = 1, memory_gib = 2, timeout_seconds = 540, concurrency = 1, max_instances = 1 }
}

resource "google_service_account_iam_member" "pubsub_signs_pushes" {
  service_account_id = module.account["replay-push"].this.name
  role               = "roles/iam.serviceAccountTokenCreator"
  member             = var.foundation.pubsub_agent
}

data "google_storage_project_service_account" "this" {
  project = var.foundation.project
}

module "requests" {
  source = "../pushes"

  foundation      = var.foundation
  endpoints       = { (local.topic) = module.function.url }
  caller          = module.account["replay-push"].this
  publisher       = "serviceAccount:${data.google_storage_project_service_account.this.email_address}"
  backoff_seconds = { min = 10, max = 600 }
}

resource "google_storage_notification" "retry" {
  bucket             = var.foundation.data_bucket
  topic              = module.requests.topics[local.topic]
  event_types        = ["OBJECT_FINALIZE"]
  object_name_prefix = "dlq/retry/"
  payload_format     = "NONE"
}
