output "this" {
  description = "The account, once its grants exist."
  value = {
    email  = local.email
    member = local.member
    name   = "projects/${var.foundation.project}/serviceAccounts/${local.email}"
  }

  depends_on = [
    google_spanner_database_iam_member.this,
    google_storage_bucket_iam_member.this,
    google_secret_manager_secret_iam_member.this,
    google_secret_manager_regional_secret_iam_member.this,
    google_project_iam_member.metrics,
  ]
}
