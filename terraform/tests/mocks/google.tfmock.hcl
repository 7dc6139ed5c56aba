# What Google would answer, where a random string will not do.

mock_data "google_project" {
  defaults = { number = "123456789" }
}

mock_data "google_storage_project_service_account" {
  defaults = { email_address = "service-123456789@gs-project-accounts.iam.gserviceaccount.com" }
}

mock_data "google_compute_subnetwork" {
  defaults = { network = "projects/acme-prod/global/networks/main", ip_cidr_range = "10.8.0.0/22" }
}

mock_resource "google_service_account" {
  defaults = {
    name   = "projects/acme-prod/serviceAccounts/tideway-build@acme-prod.iam.gserviceaccount.com"
    member = "serviceAccount:tideway-build@acme-prod.iam.gserviceaccount.com"
  }
}
