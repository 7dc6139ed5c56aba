resource "google_project_service" "api" {
  for_each = toset([
    "artifactregistry", "cloudbuild", "cloudfunctions", "cloudresourcemanager", "cloudtasks", "compute", "iam",
    "iamcredentials", "logging", "monitoring", "pubsub", "run", "secretmanager", "spanner", "storage",
    "workflowexecutions", "workflows",
  ])

  project            = var.project_id
  service            = "${each.key}.googleapis.com"
  disable_on_destroy = false
}

data "google_project" "this" {
  project_id = var.project_id

  depends_on = [google_project_service.api]
}

# Holds dead letters, which may be the only record of a rejected row. Destroy fails here unless it is empty.
resource "google_storage_bucket" "data" {
  project                     = var.project_id
  name                        = "${var.project_id}-${var.name}"
  location                    = var.region
  uniform_bucket_level_access = true
  public_access_prevention    = "enforced"
  force_destroy               = false

  # Files of batches that were never delivered. No subscription keeps a message this long.
  lifecycle_rule {
    condition {
      age            = 15
      matches_prefix = ["dlq/tmp_batches/"]
    }
    action {
      type = "Delete"
    }
  }

  depends_on = [google_project_service.api]
}

# The table is made here, so that no component needs the right to run DDL.
resource "google_spanner_database" "metadata" {
  project             = var.settings.spannerProjectId
  instance            = var.settings.metadataInstance
  name                = var.settings.metadataDatabase
  deletion_protection = var.deletion_protection
  ddl = [
    "CREATE TABLE tideway_metadata (scope STRING(MAX) NOT NULL, name STRING(MAX) NOT NULL, json STRING(MAX) NOT NULL) PRIMARY KEY (scope, name)",
  ]

  depends_on = [google_project_service.api]
}
