# Copies 120 MySQL shards on 12 machines, and replicates back to them.
module "tideway" {
  source = "../.."

  project_id        = "acme-prod"
  region            = "us-central1"
  subnetwork        = "databases"
  target_tags       = ["mysql"]
  instance_id       = "main"
  database_id       = "shop"
  session_file_path = "gs://acme-migration/session.json"
  max_connections   = 16

  # Add these two at cutover: replication starts as soon as it is deployed.
  change_stream_name   = "everything"
  create_change_stream = true

  shard_list = [for index in range(120) : {
    logicalShardId   = format("shard%03d", index)
    host             = cidrhost("10.0.1.0/24", 10 + floor(index / 10))
    dbName           = format("shop_%03d", index)
    user             = "tideway"
    secretManagerUri = "projects/acme-prod/secrets/db-password"
  }]
}

output "commands" {
  description = "What to run next."
  value       = module.tideway.commands
}
