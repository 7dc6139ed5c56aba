# A private HTTP function from the built JAR.

resource "google_cloudfunctions2_function" "this" {
  project  = var.foundation.project
  location = var.foundation.region
  name     = "${var.foundation.name}-${var.component}"

  build_config {
    runtime           = "java25"
    entry_point       = var.entry_point
    service_account   = var.foundation.build_account
    docker_repository = var.foundation.repository

    source {
      storage_source {
        bucket = var.foundation.code_bucket
        object = var.foundation.zip
      }
    }
  }

  service_config {
    service_account_email            = var.account.email
    ingress_settings                 = "ALLOW_INTERNAL_ONLY"
    available_cpu                    = tostring(var.limits.cpu)
    available_memory                 = "${var.limits.memory_gib}Gi"
    timeout_seconds                  = var.limits.timeout_seconds
    max_instance_request_concurrency = var.limits.concurrency
    max_instance_count               = var.limits.max_instances
    direct_vpc_egress                = length(var.foundation.networks) == 0 ? null : "VPC_EGRESS_PRIVATE_RANGES_ONLY"

    # Java's default heap is a quarter of the memory. The rest here is for gRPC's buffers and staged files.
    # gRPC and protobuf use native code and Unsafe, of which Java would warn in the log at every start.
    environment_variables = merge(var.foundation.environment, var.environment, {
      JAVA_TOOL_OPTIONS = "-XX:MaxRAMPercentage=60 -XX:+UseParallelGC --enable-native-access=ALL-UNNAMED -Dsun.misc.unsafe.memory.access=allow"
    })

    dynamic "direct_vpc_network_interface" {
      for_each = var.foundation.networks
      content {
        network    = direct_vpc_network_interface.value.network
        subnetwork = direct_vpc_network_interface.value.subnetwork
      }
    }
  }
}

# It is the function's Cloud Run service, of the same name, that checks the caller.
resource "google_cloud_run_v2_service_iam_member" "caller" {
  project  = var.foundation.project
  location = var.foundation.region
  name     = google_cloudfunctions2_function.this.name
  role     = "roles/run.invoker"
  member   = var.caller.member
}
