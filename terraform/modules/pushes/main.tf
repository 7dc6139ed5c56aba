# Topics, each with one authenticated push subscription of the same name.

locals {
  topics = { for name, topic in google_pubsub_topic.this : name => "projects/${topic.project}/topics/${topic.name}" }
}

resource "google_pubsub_topic" "this" {
  for_each = var.endpoints

  project = var.foundation.project
  name    = each.key
}

resource "google_pubsub_topic_iam_member" "publisher" {
  for_each = google_pubsub_topic.this

  project = var.foundation.project
  topic   = each.value.name
  role    = "roles/pubsub.publisher"
  member  = var.publisher
}

resource "google_pubsub_subscription" "this" {
  for_each = { for name, topic in local.topics : name => { topic = topic, url = var.endpoints[name] } }

  project                    = var.foundation.project
  name                       = each.key
  topic                      = each.value.topic
  enable_message_ordering    = var.ordered
  retain_acked_messages      = var.seekable
  message_retention_duration = "604800s"

  # It is also the push's timeout, and cannot be extended.
  ack_deadline_seconds = 600

  # By default, an idle subscription is deleted after 31 days.
  expiration_policy {
    ttl = ""
  }

  push_config {
    push_endpoint = each.value.url

    oidc_token {
      service_account_email = var.caller.email
      audience              = each.value.url
    }
  }

  retry_policy {
    minimum_backoff = "${var.backoff_seconds.min}s"
    maximum_backoff = "${var.backoff_seconds.max}s"
  }

  dynamic "dead_letter_policy" {
    for_each = var.dead_letter[*]
    content {
      dead_letter_topic     = dead_letter_policy.value.topic
      max_delivery_attempts = 100
    }
  }
}

# Without this, Pub/Sub does not even count deliveries.
resource "google_pubsub_subscription_iam_member" "dead_lettering" {
  for_each = { for name, subscription in google_pubsub_subscription.this : name => subscription.name if var.dead_letter != null }

  project      = var.foundation.project
  subscription = each.value
  role         = "roles/pubsub.subscriber"
  member       = var.foundation.pubsub_agent
}
