variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "writes_spanner" {
  description = "Whether it replays a copy's letters too, which go into Spanner."
  type        = bool
}

variable "shard_processes" {
  description = "How many processes share maxShardConnections."
  type        = number
}
