output "topic" {
  description = "The full name of the topic that starts a replay."
  value       = module.requests.topics[local.topic]
}
