locals {
  charts = [for chart in [
    { shown = local.copies, title = "Rows copied", series = "copy/rows", by = ["metric.label.outcome"] },
    { shown = local.copies, title = "Copy progress", series = "copy/progress", by = [] },
    { shown = local.replicates, title = "Lag by shard", series = "replicate/lag", by = ["metric.label.shard"] },
    { shown = local.replicates, title = "Changes replicated", series = "replicate/changes", by = ["metric.label.outcome"] },
    { shown = local.replicates, title = "Files of dead letters", series = "letters/files", by = ["metric.label.folder"] },
    { shown = local.replicates, title = "Dead batches", series = "dead_batches", by = [] },
  ] : chart if chart.shown]
}

resource "google_monitoring_dashboard" "this" {
  project = var.foundation.project

  dashboard_json = jsonencode({
    displayName = var.foundation.name
    gridLayout = {
      columns = "2"
      widgets = [for chart in local.charts : {
        title = chart.title
        xyChart = {
          dataSets = [{
            plotType   = "LINE"
            targetAxis = "Y1"
            timeSeriesQuery = {
              timeSeriesFilter = {
                filter = local.series[chart.series]
                aggregation = {
                  alignmentPeriod    = "120s"
                  perSeriesAligner   = "ALIGN_MAX"
                  crossSeriesReducer = "REDUCE_SUM"
                  groupByFields      = chart.by
                }
              }
            }
          }]
        }
      }]
    }
  })
}
