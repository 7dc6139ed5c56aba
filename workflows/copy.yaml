# Copies a source database into Spanner. The argument is a map of Tideway's settings.
#
# All state lives in the range ledger, behind the control function. This workflow only sequences:
# plan, then advance and sleep until the run ends, then finish. With verify=after, finishing the
# copy plans a comparison, which takes the same steps.
#
# Environment: TIDEWAY_CONTROL_URL, and optionally TIDEWAY_ROUNDS_PER_EXECUTION.
main:
  params: [arguments]
  steps:
    - init:
        assign:
          - settings: ${default(arguments, json.decode("{}"))}
          - run: ${map.get(settings, "continueRun")}
          # A round costs about 13 steps, and an execution has 100,000.
          - roundsLeft: ${int(sys.get_env("TIDEWAY_ROUNDS_PER_EXECUTION", "4000"))}
    - isSuccessor:
        switch:
          - condition: ${run != null}
            next: advance
    - plan:
        call: control
        args:
          request:
            step: plan
            settings: ${settings}
        result: planned
    - rememberRun:
        assign:
          - run: ${planned.run}
    - advance:
        call: control
        args:
          request:
            step: advance
            run: ${run}
        result: progress
    - decide:
        switch:
          - condition: ${progress.state != "RUNNING"}
            next: finish
          - condition: ${roundsLeft <= 0}
            next: nameSuccessor
    - pause:
        call: sys.sleep
        args:
          seconds: ${progress.waitSeconds}
    - countRound:
        assign:
          - roundsLeft: ${roundsLeft - 1}
        next: advance
    - nameSuccessor:
        assign:
          - location: ${"projects/" + sys.get_env("GOOGLE_CLOUD_PROJECT_ID") + "/locations/" + sys.get_env("GOOGLE_CLOUD_LOCATION")}
          - successorArguments:
              continueRun: ${run}
    - startSuccessor:
        call: googleapis.workflowexecutions.v1.projects.locations.workflows.executions.create
        args:
          parent: ${location + "/workflows/" + sys.get_env("GOOGLE_CLOUD_WORKFLOW_ID")}
          body:
            argument: ${json.encode_to_string(successorArguments)}
          connector_params:
            skip_polling: true
        result: successor
    - handOver:
        return:
          run: ${run}
          successor: ${successor.name}
    - finish:
        call: control
        args:
          request:
            step: finish
            run: ${run}
        result: report
    - judge:
        switch:
          - condition: ${map.get(report, "verification") != null}
            assign:
              - run: ${report.verification}
            next: advance
          - condition: ${report.state == "DONE"}
            return: ${report}
    - fail:
        raise:
          message: The copy is unfinished. Execute the workflow again with the same argument to resume it.
          report: ${report}

# Every control step is idempotent, so any of them may be retried.
control:
  params: [request]
  steps:
    - send:
        try:
          call: http.post
          args:
            url: ${sys.get_env("TIDEWAY_CONTROL_URL")}
            auth:
              type: OIDC
            timeout: 900
            body: ${request}
          result: response
        retry:
          predicate: ${mayPass}
          max_retries: 8
          backoff:
            initial_delay: 1
            max_delay: 60
            multiplier: 2
    - answer:
        return: ${response.body}

# The default predicate leaves out two answers of Cloud Run's own: 500 when an instance dies, and 403
# until a new grant takes effect. Tideway's refusals are JSON, and only its 503 is worth repeating.
mayPass:
  params: [failure]
  steps:
    - judge:
        switch:
          - condition: ${"HttpError" in failure.tags}
            next: judgeStatus
    - judgeConnection:
        return: ${"ConnectionError" in failure.tags or "ConnectionFailedError" in failure.tags or "TimeoutError" in failure.tags}
    - judgeStatus:
        switch:
          - condition: ${failure.code == 403 or failure.code == 500}
            return: ${get_type(map.get(failure, "body")) != "map"}
    - judgeOtherStatus:
        return: ${failure.code == 429 or failure.code == 502 or failure.code == 503 or failure.code == 504}
