output "workflow" {
  description = "The workflow's name."
  value       = google_workflows_workflow.copy.name
}
