resource "google_pubsub_topic_iam_member" "poller_asks_for_replays" {
  project = var.foundation.project
  topic   = var.replay_topic
  role    = "roles/pubsub.publisher"
  member  = module.account["poller"].this.member
}

resource "google_cloud_run_v2_service" "poller" {
  project             = var.foundation.project
  location            = var.foundation.region
  name                = "${var.foundation.name}-poller"
  ingress             = "INGRESS_TRAFFIC_INTERNAL_ONLY"
  deletion_protection = false

  template {
    service_account       = module.account["poller"].this.email
    execution_environment = "EXECUTION_ENVIRONMENT_GEN2"

    # No lock: two may run during a rollout, which the poller's lease and the shards' checkpoints allow for.
    scaling {
      min_instance_count = 1
      max_instance_count = 1
    }

    containers {
      image = var.poller.image

      # A local copy, because classes load slowly from a bucket, and an upgrade removes the object.
      # exec lets SIGTERM reach Java.
      command = ["sh", "-c"]
      args = [
        "cp /code/${var.foundation.jar} /tmp/tideway.jar && exec java -XX:MaxRAMPercentage=60 -XX:+ExitOnOutOfMemoryError --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow -cp /tmp/tideway.jar dev.tideway.functions.PollerService",
      ]

      resources {
        cpu_idle = false
        limits   = { cpu = tostring(var.poller.cpu), memory = "${var.poller.memory_gib}Gi" }
      }

      dynamic "env" {
        for_each = merge(var.foundation.environment, var.foundation.metrics_environment, {
          TIDEWAY_TOPIC_PREFIX    = "projects/${var.foundation.project}/topics/${var.foundation.name}"
          TIDEWAY_REPLAY_TOPIC    = var.replay_topic
          TIDEWAY_SHARD_PROCESSES = local.shard_processes
          # Order holds only among messages that enter one region.
          TIDEWAY_PUBSUB_ENDPOINT = "${var.foundation.region}-pubsub.googleapis.com:443"
        })
        content {
          name  = env.key
          value = env.value
        }
      }

      # The port opens once the preflight has passed, so a failed preflight fails the apply.
      startup_probe {
        period_seconds    = 5
        failure_threshold = 48

        tcp_socket {}
      }

      volume_mounts {
        name       = "code"
        mount_path = "/code"
      }
    }

    volumes {
      name = "code"

      gcs {
        bucket    = var.foundation.code_bucket
        read_only = true
      }
    }

    dynamic "vpc_access" {
      for_each = var.foundation.networks
      content {
        egress = "PRIVATE_RANGES_ONLY"

        network_interfaces {
          network    = vpc_access.value.network
          subnetwork = vpc_access.value.subnetwork
        }
      }
    }
  }

  depends_on = [
    module.batches,
    google_pubsub_topic_iam_member.poller_asks_for_replays,
    google_service_account_iam_member.pubsub_signs_pushes,
    terraform_data.change_stream,
  ]

  lifecycle {
    precondition {
      condition     = tonumber(lookup(local.settings, "maxShardConnections", local.shard_processes)) >= local.shard_processes
      error_message = "Up to ${local.shard_processes} processes may connect to a shard. Raise max_shard_connections to that, or lower shards_per_writer."
    }
  }
}
