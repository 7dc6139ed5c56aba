locals {
  metric_prefix = "custom.googleapis.com/${replace(var.name, "-", "_")}"

  metrics = {
    "copy/rows"         = { labels = ["outcome"], unit = "1", description = "Rows of the latest copy: written, filtered, rejected." }
    "copy/progress"     = { labels = [], unit = "10^2.%", description = "The estimated share of the latest copy that is done." }
    "replicate/lag"     = { labels = ["shard"], unit = "s", description = "How far a shard is behind Spanner." }
    "replicate/changes" = { labels = ["shard", "outcome"], unit = "1", description = "Changes of this epoch: applied, rejected." }
    "letters/files"     = { labels = ["folder"], unit = "1", description = "Files of dead letters: severe, retry." }
  }
}

# An alert cannot name a metric that does not exist yet.
resource "google_monitoring_metric_descriptor" "this" {
  for_each = local.metrics

  project      = var.project_id
  type         = "${local.metric_prefix}/${each.key}"
  display_name = each.key
  description  = each.value.description
  unit         = each.value.unit
  metric_kind  = "GAUGE"
  value_type   = "DOUBLE"

  dynamic "labels" {
    for_each = each.value.labels
    content {
      key = labels.value
    }
  }

  depends_on = [google_project_service.api]
}
