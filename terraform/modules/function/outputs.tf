output "url" {
  description = "Its run.app URL, which is also the audience of its caller's tokens."
  value       = google_cloudfunctions2_function.this.service_config[0].uri

  depends_on = [google_cloud_run_v2_service_iam_member.caller]
}
