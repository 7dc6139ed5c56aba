# Only replicates, from a change stream that exists, back to one PostgreSQL database.
module "tideway" {
  source = "../.."

  project_id         = "acme-prod"
  region             = "europe-west1"
  subnetwork         = "databases"
  instance_id        = "main"
  database_id        = "shop"
  source_type        = "postgresql"
  enable_copy        = false
  change_stream_name = "everything"

  shard_list = [{
    host                 = "10.0.0.6"
    dbName               = "shop"
    user                 = "tideway"
    secretManagerUri     = "projects/acme-prod/secrets/db-password"
    connectionProperties = "sslmode=require"
  }]
}

output "commands" {
  description = "What to run next."
  value       = module.tideway.commands
}
