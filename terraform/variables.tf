# Where and how Tideway is deployed. The jobs' own settings are listed in settings.tf.

variable "project_id" {
  description = "The project to deploy in."
  type        = string

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{4,28}[a-z0-9]$", var.project_id))
    error_message = "Give the project's id, not its number or display name."
  }
}

variable "region" {
  description = "The region to deploy in. Choose the source's."
  type        = string

  validation {
    condition     = can(regex("^[a-z]+-[a-z]+[0-9]+$", var.region))
    error_message = "Give a region, such as us-central1."
  }
}

variable "name" {
  description = "Begins every resource's name. Each deployment in a project needs its own."
  type        = string
  default     = "tideway"

  validation {
    condition     = can(regex("^[a-z][a-z0-9-]{1,14}[a-z0-9]$", var.name))
    error_message = "Use 3 to 16 lower-case letters, digits and hyphens, starting with a letter."
  }
}

variable "shard_list" {
  description = "The source's shards, as the entries of a connection file. A lone shard needs no logicalShardId."
  type = list(object({
    logicalShardId       = optional(string, "")
    host                 = string
    port                 = optional(number)
    user                 = string
    secretManagerUri     = string
    dbName               = string
    namespace            = optional(string)
    connectionProperties = optional(string)
    url                  = optional(string)
    # Declared only so that it is refused, where Terraform would drop it without a word.
    password = optional(string)
  }))
  default = []

  validation {
    condition     = (length(var.shard_list) == 0) == (var.source_type == "spanner")
    error_message = "Give at least one shard, or with source_type spanner none."
  }

  validation {
    condition = alltrue([for shard in var.shard_list :
      (shard.password == null || shard.password == "") && !can(regex("[^:]@", shard.url)) && !can(regex(
        "(?i)(passw(or)?d|pwd|secret|token)[0-9]*\\s*=\\s*[^\\s&;]",
        replace("${coalesce(shard.url, " ")}&${coalesce(shard.connectionProperties, " ")}", "/=\\s*projects/[^/\\s]+(/locations/[^/\\s]+)?/secrets//", " "),
      ))
    ])
    error_message = "A password would be kept in Terraform's state. Store it in Secret Manager, and give its name in its place."
  }

  validation {
    condition = alltrue([for shard in var.shard_list :
      can(regex("^projects/[^/]+(/locations/[^/]+)?/secrets/[^/]+(/versions/[^/]+)?$", shard.secretManagerUri))
    ])
    error_message = "secretManagerUri must be projects/P[/locations/L]/secrets/S[/versions/V]."
  }

  validation {
    condition = length(var.shard_list) == length(distinct([
      for id in var.shard_list[*].logicalShardId : id if id == trimspace(id) && (id != "" || length(var.shard_list) == 1)
    ]))
    error_message = "Each of several shards needs a logicalShardId of its own, with no space at either end."
  }
}

variable "enable_copy" {
  description = "Whether to deploy the copy. It is idle until its workflow is executed."
  type        = bool
  default     = true

  validation {
    condition     = var.enable_copy || var.change_stream_name != null
    error_message = "There is nothing to deploy. Enable the copy, or give change_stream_name."
  }
}

variable "create_change_stream" {
  description = "Whether to create change_stream_name, with gcloud, if it is missing. It is never dropped."
  type        = bool
  default     = false

  validation {
    condition     = !var.create_change_stream || var.change_stream_name != null
    error_message = "Give change_stream_name too."
  }
}

variable "subnetwork" {
  description = "The name of a subnetwork in the region, from which the source is reachable. Without one, the source needs a public address."
  type        = string
  default     = null

  validation {
    condition     = var.subnetwork == null || can(regex("^[a-z][a-z0-9-]*$", var.subnetwork))
    error_message = "Give the subnetwork's name alone. For a Shared VPC, give host_project too."
  }
}

variable "host_project" {
  description = "The project that holds the subnetwork, for a Shared VPC."
  type        = string
  default     = null
}

variable "target_tags" {
  description = "Network tags of the source's machines. A firewall rule then opens the shards' ports on them to the subnetwork."
  type        = list(string)
  default     = []

  validation {
    condition     = length(var.target_tags) == 0 || var.subnetwork != null
    error_message = "Give subnetwork too."
  }
}

variable "max_copy_tasks" {
  description = "The most ranges copied at once, over all source hosts. Size it to what Spanner can take."
  type        = number
  default     = 200

  validation {
    condition     = contains(range(1, 401), var.max_copy_tasks)
    error_message = "Give 1 to 400: Direct VPC egress may allow only 100 instances, and each takes 4 tasks."
  }
}

variable "shards_per_writer" {
  description = "How many shards share one writer function."
  type        = number
  default     = 50

  validation {
    condition     = contains(range(1, 201), var.shards_per_writer)
    error_message = "Give 1 to 200."
  }
}

variable "poller" {
  description = "The poller's size, and its image: any with sh and Java 25 or later. The JAR comes from the bucket."
  type = object({
    cpu        = optional(number, 2)
    memory_gib = optional(number, 4)
    image      = optional(string, "eclipse-temurin:25-jre")
  })
  default = {}

  validation {
    condition     = contains([1, 2, 4, 6, 8], var.poller.cpu) && var.poller.memory_gib >= max(2, var.poller.cpu) && var.poller.memory_gib <= 4 * var.poller.cpu
    error_message = "Give 1, 2, 4, 6 or 8 CPUs, with 1 to 4 GiB for each and at least 2 GiB in all."
  }
}

variable "lag_alert_minutes" {
  description = "The lag of any one shard at which to alert."
  type        = number
  default     = 15

  validation {
    condition     = var.lag_alert_minutes >= 5 && var.lag_alert_minutes <= 360
    error_message = "Give 5 to 360. Lag is sampled once a minute, and a change stream may keep as little as one day."
  }
}

variable "notification_channels" {
  description = "Who is told of alerts: projects/P/notificationChannels/N. Without any, alerts show only in the console."
  type        = list(string)
  default     = []
}

variable "artifacts_directory" {
  description = "Where mvn package left the functions. Default: functions/target of this checkout."
  type        = string
  default     = null
}

variable "deletion_protection" {
  description = "Whether destroy must leave the metadata database, which holds a copy's progress and replication's epoch."
  type        = bool
  default     = true
}
