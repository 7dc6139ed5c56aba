output "topics" {
  description = "The topics' full names, once they are safe to publish to. A topic without a subscription drops what it gets."
  value       = local.topics

  depends_on = [
    google_pubsub_topic_iam_member.publisher,
    google_pubsub_subscription.this,
    google_pubsub_subscription_iam_member.dead_lettering,
  ]
}
