output "shard_processes" {
  description = "How many processes may connect to one shard at once."
  value       = local.shard_processes
}

output "dead_batches" {
  description = "The name of the dead-letter subscription."
  value       = local.dead_batches
}
