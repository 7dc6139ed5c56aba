locals {
  copies     = var.workflow != null
  replicates = var.dead_batches != null

  series = merge(
    { for name, type in var.foundation.metrics : name => "metric.type=\"${type}\" AND resource.type=\"generic_node\"" },
    local.copies ? {
      executions = "metric.type=\"workflows.googleapis.com/finished_execution_count\" AND resource.type=\"workflows.googleapis.com/Workflow\" AND resource.label.workflow_id=\"${var.workflow}\""
    } : {},
    local.replicates ? {
      dead_batches = "metric.type=\"pubsub.googleapis.com/subscription/num_undelivered_messages\" AND resource.type=\"pubsub_subscription\" AND resource.label.subscription_id=\"${var.dead_batches}\""
    } : {},
  )

  copy_alerts = local.copies ? {
    "failed workflow" = {
      filter = "${local.series.executions} AND metric.label.status=\"FAILED\""
      above  = 0
      advice = "The execution's error says why. Execute the workflow again with the same argument to resume the copy."
    }
    "rejected rows" = {
      filter = "${local.series["copy/rows"]} AND metric.label.outcome=\"rejected\""
      above  = 0
      advice = "Each row is in gs://${var.foundation.data_bucket}/dlq/severe with its cause. Fix that, then replay."
    }
  } : {}

  replicate_alerts = local.replicates ? {
    "lag" = {
      filter = local.series["replicate/lag"]
      above  = var.lag_alert_minutes * 60
      advice = "tideway status says which shard is behind, and why. It can catch up only within the change stream's retention."
    }
    "dead letters" = {
      filter = "${local.series["letters/files"]} AND metric.label.folder=\"severe\""
      above  = 0
      advice = "Each row is in gs://${var.foundation.data_bucket}/dlq/severe with its cause. Fix that, then replay."
    }
    "dead batches" = {
      filter = local.series.dead_batches
      above  = 0
      advice = "A shard has refused a batch 100 times. tideway status says why. It catches up by itself once that is fixed."
    }
    "silent poller" = {
      filter = local.series["replicate/lag"]
      above  = null
      advice = "Changes may not be reaching the shards. Read the logs of the Cloud Run service ${var.foundation.name}-poller."
    }
  } : {}
}

resource "google_monitoring_alert_policy" "this" {
  for_each = merge(local.copy_alerts, local.replicate_alerts)

  project               = var.foundation.project
  display_name          = "${var.foundation.name}: ${each.key}"
  combiner              = "OR"
  notification_channels = var.notification_channels

  documentation {
    content = each.value.advice
  }

  # The series are reduced to one, so that 1,000 shards open one incident.
  conditions {
    display_name = each.key

    dynamic "condition_threshold" {
      for_each = each.value.above[*]
      content {
        filter          = each.value.filter
        comparison      = "COMPARISON_GT"
        threshold_value = condition_threshold.value
        duration        = "0s"

        aggregations {
          alignment_period     = "300s"
          per_series_aligner   = "ALIGN_MAX"
          cross_series_reducer = "REDUCE_MAX"
        }
      }
    }

    dynamic "condition_absent" {
      for_each = each.value.above == null ? ["600s"] : []
      content {
        filter   = each.value.filter
        duration = condition_absent.value

        aggregations {
          alignment_period     = "60s"
          per_series_aligner   = "ALIGN_MAX"
          cross_series_reducer = "REDUCE_MAX"
        }
      }
    }
  }
}
