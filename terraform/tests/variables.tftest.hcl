mock_provider "google" {
  source = "./tests/mocks"
}

variables {
  project_id  = "acme-prod"
  region      = "us-central1"
  instance_id = "main"
  database_id = "shop"
  shard_list  = [{ host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s" }]
}

run "copy_alone" {
  command = plan

  assert {
    condition     = join(" ", keys(output.commands)) == "copy copy_gcloud replay status" && length(module.replicate) == 0
    error_message = "Replication must not start unasked."
  }
}

run "replicate_alone" {
  command = plan

  variables {
    enable_copy        = false
    change_stream_name = "everything"
  }

  assert {
    condition     = join(" ", keys(output.commands)) == "replay seek status" && length(module.copy) == 0
    error_message = "The copy must be left out."
  }
}

run "refuses_a_password" {
  command = plan

  variables {
    shard_list = [{ host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s", password = "hunter2" }]
  }

  expect_failures = [var.shard_list]
}

run "refuses_a_password_among_properties" {
  command = plan

  variables {
    shard_list = [{ host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s", connectionProperties = "ssl=true&sslPassword=hunter2" }]
  }

  expect_failures = [var.shard_list]
}

run "grants_a_secret_that_a_property_names" {
  command = plan

  variables {
    shard_list = [{ host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s", connectionProperties = "sslPassword=projects/p/secrets/tls/versions/2&ssl=true" }]
  }

  assert {
    condition     = module.foundation.shared.secrets == toset(["projects/p/secrets/s", "projects/p/secrets/tls"])
    error_message = "The components must be able to read it."
  }
}

run "refuses_a_password_in_place_of_its_name" {
  command = plan

  variables {
    shard_list = [{ host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "hunter2" }]
  }

  expect_failures = [var.shard_list]
}

run "refuses_shards_with_one_id" {
  command = plan

  variables {
    shard_list = [for index in [1, 2] : { host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s", logicalShardId = "a" }]
  }

  expect_failures = [var.shard_list]
}

run "refuses_a_shard_with_no_id_among_several" {
  command = plan

  variables {
    shard_list = [for id in ["", "a"] : { host = "10.0.0.5", dbName = "shop", user = "u", secretManagerUri = "projects/p/secrets/s", logicalShardId = id }]
  }

  expect_failures = [var.shard_list]
}

run "refuses_nothing_to_deploy" {
  command = plan

  variables {
    enable_copy = false
  }

  expect_failures = [var.enable_copy]
}

run "refuses_a_local_file" {
  command = plan

  variables {
    session_file_path = "session.json"
  }

  expect_failures = [var.session_file_path]
}

run "refuses_more_instances_than_the_vpc_quota" {
  command = plan

  variables {
    max_copy_tasks = 401
  }

  expect_failures = [var.max_copy_tasks]
}

run "refuses_an_alert_too_near_the_retention" {
  command = plan

  variables {
    lag_alert_minutes = 1440
  }

  expect_failures = [var.lag_alert_minutes]
}

run "refuses_sql_in_the_streams_name" {
  command = plan

  variables {
    change_stream_name = "a; b"
  }

  expect_failures = [var.change_stream_name]
}
