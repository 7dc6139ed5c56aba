locals {
  max_connections = tonumber(lookup(var.foundation.settings, "maxConnections", 0))
  per_host        = local.max_connections > 0 ? local.max_connections : local.max_connections == 0 ? 8 : 160

  # A task holds one connection. The ledger keeps each host's cap, and this keeps their sum.
  tasks              = min(var.max_tasks, var.foundation.source_hosts * local.per_host)
  tasks_per_instance = 4
}

module "account" {
  source = "../account"
  for_each = {
    workflow = null
    tasks    = null
    control  = "roles/spanner.databaseReader"
    copy     = "roles/spanner.databaseUser"
  }

  foundation     = var.foundation
  component      = each.key
  database_role  = each.value
  writes_metrics = each.key == "control"
  output_buckets = var.foundation.output_buckets
}

module "copy" {
  source = "../function"

  foundation  = var.foundation
  component   = "copy"
  entry_point = "dev.tideway.functions.CopyFunction"
  account     = module.account["copy"].this
  caller      = module.account["tasks"].this

  # The timeout lies between a task's work budget and its dispatch deadline.
  limits = {
    cpu             = 2
    memory_gib      = 2
    timeout_seconds = 600
    concurrency     = local.tasks_per_instance
    max_instances   = ceil(local.tasks / local.tasks_per_instance)
  }
}

# A deleted queue's name stays blocked for days, so each new deployment draws a new one.
resource "terraform_data" "queue_suffix" {}

resource "google_cloud_tasks_queue" "ranges" {
  project  = var.foundation.project
  location = var.foundation.region
  name     = "${var.foundation.name}-ranges-${substr(terraform_data.queue_suffix.id, 0, 8)}"

  rate_limits {
    max_concurrent_dispatches = local.tasks
    max_dispatches_per_second = 100
  }

  # Few, because the ledger enqueues again whatever goes silent.
  retry_config {
    max_attempts = 5
    min_backoff  = "1s"
    max_backoff  = "30s"
  }
}

resource "google_cloud_tasks_queue_iam_member" "control" {
  project  = var.foundation.project
  location = var.foundation.region
  name     = google_cloud_tasks_queue.ranges.name
  role     = "roles/cloudtasks.enqueuer"
  member   = module.account["control"].this.member
}

# Whoever creates a task must be able to act as the account in its token.
resource "google_service_account_iam_member" "control_acts_as_tasks" {
  service_account_id = module.account["tasks"].this.name
  role               = "roles/iam.serviceAccountUser"
  member             = module.account["control"].this.member
}

module "control" {
  source = "../function"

  foundation  = var.foundation
  component   = "control"
  entry_point = "dev.tideway.functions.ControlFunction"
  account     = module.account["control"].this
  caller      = module.account["workflow"].this

  environment = merge(var.foundation.metrics_environment, {
    TIDEWAY_QUEUE          = "projects/${var.foundation.project}/locations/${var.foundation.region}/queues/${google_cloud_tasks_queue.ranges.name}"
    TIDEWAY_QUEUE_CAPACITY = local.tasks
    TIDEWAY_COPY_URL       = module.copy.url
    TIDEWAY_TASK_ACCOUNT   = module.account["tasks"].this.email
  })

  # Planning holds every shard's schema. The timeout lies below that of the workflow's call.
  limits = { cpu = 2, memory_gib = 4, timeout_seconds = 840, concurrency = 4, max_instances = 2 }
}

# To start its successor. Workflows has no grant finer than the project.
resource "google_project_iam_member" "workflow" {
  project = var.foundation.project
  role    = "roles/workflows.invoker"
  member  = module.account["workflow"].this.member
}

resource "google_workflows_workflow" "copy" {
  project             = var.foundation.project
  region              = var.foundation.region
  name                = "${var.foundation.name}-copy"
  description         = "Copies the source into Spanner. The argument is a JSON object of Tideway's settings."
  service_account     = module.account["workflow"].this.name
  source_contents     = file("${path.module}/../../../workflows/copy.yaml")
  deletion_protection = false

  user_env_vars = {
    TIDEWAY_CONTROL_URL = module.control.url
    TIDEWAY_VERSION     = var.foundation.version
  }
}
