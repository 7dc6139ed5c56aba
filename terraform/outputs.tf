output "commands" {
  description = "What to run next."
  value = { for purpose, command in {
    copy        = local.workflow == null ? null : "tideway copy --runner=cloud --config ${module.foundation.config}"
    copy_gcloud = local.workflow == null ? null : "gcloud workflows run ${local.workflow} --project=${var.project_id} --location=${var.region} --data='{}'"
    status      = "tideway status --config ${module.foundation.config}"
    replay      = "gcloud pubsub topics publish ${module.replay.topic} --message=all"
    seek        = local.dead_batches == null ? null : "gcloud pubsub subscriptions seek ${local.dead_batches} --project=${var.project_id} --time=\"$SINCE\""
  } : purpose => command if command != null }
}

output "config" {
  description = "The deployment's settings, for any tideway command's --config."
  value       = module.foundation.config
}

output "dead_letters" {
  description = "Where rejected rows are stored."
  value       = "gs://${module.foundation.shared.data_bucket}/dlq"
}
