locals {
  settings     = var.foundation.settings
  dead_batches = "${var.foundation.name}-dead-batches"

  # As ShardTopics names them.
  topics = { for id in var.foundation.shard_ids :
    id => "${var.foundation.name}-${substr(replace(id, "/[^A-Za-z0-9_]/", ""), 0, 32)}_${substr(sha256(id), 0, 12)}"
  }

  # Every writer can reach every shard, but opens connections only to those whose batches it is sent.
  groups = { for index, ids in chunklist(var.foundation.shard_ids, var.shards_per_writer) : "writer-${index}" => ids }

  # A shard has one push outstanding, so a group needs room for one request per shard.
  batches_per_instance = 10
  instances = merge(
    { for group, ids in local.groups : group => ceil(length(ids) / local.batches_per_instance) },
    { writer-dead = 1 },
  )

  # A group's instances, the dead batches' writer, the replay function and the poller, all twice while a new revision
  # rolls out; and one tideway command.
  shard_processes = 2 * (max(values(local.instances)...) + 3) + 1
}

module "account" {
  source = "../account"
  for_each = {
    poller = "roles/spanner.databaseReader"
    writer = "roles/spanner.databaseReader"
    push   = null
  }

  foundation     = var.foundation
  component      = each.key
  database_role  = each.value
  writes_metrics = each.key == "poller"
}

module "writer" {
  source   = "../function"
  for_each = local.instances

  foundation  = var.foundation
  component   = each.key
  entry_point = "dev.tideway.functions.WriterFunction"
  account     = module.account["writer"].this
  caller      = module.account["push"].this
  environment = { TIDEWAY_SHARD_PROCESSES = local.shard_processes }
  limits      = { cpu = 1, memory_gib = 2, timeout_seconds = 540, concurrency = local.batches_per_instance, max_instances = each.value }
}

resource "google_service_account_iam_member" "pubsub_signs_pushes" {
  service_account_id = module.account["push"].this.name
  role               = "roles/iam.serviceAccountTokenCreator"
  member             = var.foundation.pubsub_agent
}

# They have a writer of their own, so that a shard that is down takes no room from healthy ones.
module "dead_batches" {
  source = "../pushes"

  foundation      = var.foundation
  endpoints       = { (local.dead_batches) = module.writer["writer-dead"].url }
  caller          = module.account["push"].this
  publisher       = var.foundation.pubsub_agent
  seekable        = true
  backoff_seconds = { min = 300, max = 600 }
}

module "batches" {
  source = "../pushes"

  foundation      = var.foundation
  endpoints       = merge([for group, ids in local.groups : { for id in ids : local.topics[id] => module.writer[group].url }]...)
  caller          = module.account["push"].this
  publisher       = module.account["poller"].this.member
  ordered         = true
  backoff_seconds = { min = 1, max = 60 }
  dead_letter     = { topic = module.dead_batches.topics[local.dead_batches] }
}
