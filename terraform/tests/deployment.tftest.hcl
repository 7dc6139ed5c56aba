# The whole deployment. DeploymentContractTest holds this run's state against the Java code.
mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id         = "acme-prod"
  region             = "europe-west1"
  subnetwork         = "databases"
  instance_id        = "main"
  database_id        = "shop"
  change_stream_name = "everything"
  session_file_path  = "gs://acme-inputs/session.json"
  max_connections    = 5
  shards_per_writer  = 2

  shard_list = [for index, id in ["eu", "EU", "e-u", "東京 1/ü", "a_shard_whose_id_is_longer_than_thirty_two_characters"] : {
    logicalShardId   = id
    host             = "10.0.0.${index % 2}"
    dbName           = "shop${index}"
    user             = "tideway"
    secretManagerUri = "projects/acme-prod/secrets/db-password/versions/3"
  }]
}

run "both_jobs" {
  assert {
    condition = output.commands == {
      copy        = "tideway copy --runner=cloud --config gs://acme-prod-tideway-code/tideway.json"
      copy_gcloud = "gcloud workflows run tideway-copy --project=acme-prod --location=europe-west1 --data='{}'"
      status      = "tideway status --config gs://acme-prod-tideway-code/tideway.json"
      replay      = "gcloud pubsub topics publish projects/acme-prod/topics/tideway-replay --message=all"
      seek        = "gcloud pubsub subscriptions seek tideway-dead-batches --project=acme-prod --time=\"$SINCE\""
    }
    error_message = "The printed commands have changed."
  }
}
