data "google_spanner_database" "this" {
  count = var.create_change_stream ? 1 : 0

  project  = local.settings.spannerProjectId
  instance = local.settings.instanceId
  name     = local.settings.databaseId
}

# The provider runs DDL only on a database that it owns, and so could destroy.
resource "terraform_data" "change_stream" {
  count = var.create_change_stream ? 1 : 0

  input = {
    PROJECT  = local.settings.spannerProjectId
    INSTANCE = local.settings.instanceId
    DATABASE = local.settings.databaseId
    STREAM   = local.settings.changeStreamName
    DDL = join(" ", [
      "CREATE CHANGE STREAM ${local.settings.changeStreamName} FOR ALL",
      data.google_spanner_database.this[0].database_dialect == "POSTGRESQL" ? "WITH" : "OPTIONS",
      "(value_capture_type = 'NEW_ROW_AND_OLD_VALUES', retention_period = '7d', allow_txn_exclusion = true)",
    ])
  }

  triggers_replace = [for name in ["spannerProjectId", "instanceId", "databaseId", "changeStreamName"] : local.settings[name]]

  provisioner "local-exec" {
    interpreter = ["sh"]
    command     = "${path.module}/create-change-stream.sh"
    environment = self.input
  }
}
