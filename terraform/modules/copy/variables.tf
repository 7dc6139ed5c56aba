variable "foundation" {
  description = "The foundation module's output, shared."
  type        = any
}

variable "max_tasks" {
  description = "The most ranges copied at once, over all source hosts."
  type        = number
}
