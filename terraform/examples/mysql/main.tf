# Copies one MySQL database.
module "tideway" {
  source = "../.."

  project_id  = "acme-prod"
  region      = "us-central1"
  subnetwork  = "databases"
  instance_id = "main"
  database_id = "shop"

  shard_list = [
    { host = "10.0.0.5", dbName = "shop", user = "tideway", secretManagerUri = "projects/acme-prod/secrets/db-password" },
  ]
}

output "commands" {
  description = "What to run next."
  value       = module.tideway.commands
}
