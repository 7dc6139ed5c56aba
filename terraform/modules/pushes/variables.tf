variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "endpoints" {
  description = "The URL to push to, by the name of a topic and of its subscription."
  type        = map(string)
}

variable "caller" {
  description = "The account whose token a push carries."
  type        = object({ email = string })
}

variable "publisher" {
  description = "The member that may publish."
  type        = string
}

variable "ordered" {
  description = "Whether messages of one key arrive in order."
  type        = bool
  default     = false
}

variable "backoff_seconds" {
  description = "The waits between deliveries of a refused message."
  type        = object({ min = number, max = number })
}

variable "dead_letter" {
  description = "Where a message goes that runs out of deliveries."
  type        = object({ topic = string })
  default     = null
}

variable "seekable" {
  description = "Whether acknowledged messages are kept, for a seek by time."
  type        = bool
  default     = false
}
