variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "replay_topic" {
  description = "The full name of the topic that starts a replay."
  type        = string
}

variable "create_change_stream" {
  description = "Whether to create the change stream if it is missing."
  type        = bool
  default     = false
}

variable "shards_per_writer" {
  description = "How many shards share one writer function."
  type        = number
}

variable "poller" {
  description = "The poller's size and image."
  type        = object({ cpu = number, memory_gib = number, image = string })
}
