package dev.tideway.localstack.workflows;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.localstack.FakeEndpoint;
import dev.tideway.localstack.FakeEndpoint.Reply;
import dev.tideway.localstack.LocalStackException;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.workflows.WorkflowsStandIn.Execution;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LanguageTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          1 + 2 * 3 - -1                    | 8
          10 - 3 - 2                        | 5
          6 / 2                             | 3.0
          -7 // 2                           | -4
          7 % 4                             | 3
          9007199254740992 + 1              | 9007199254740993
          9223372036854775807 + 1           | ValueError
          1 / 0                             | ZeroDivisionError
          true OR false and false           | true
          false and m.absent                | false
          not("a" in m)                     | false
          not "a" in m                      | TypeError
          "a" < "b"                         | TypeError
          "1" == 1                          | TypeError
          "a" + 1                           | TypeError
          "a" != null and 1 == 1.0          | true
          2 in m.a                          | true
          m.a[1] + len(m["a"])              | 4
          m.a[2]                            | IndexError
          m.absent                          | KeyError
          if(true, 1, m.absent)             | KeyError
          default(map.get(m, ["b", "c"]), 5)| 5
          string(int("12") + int(1.9))      | "13"
          int("x")                          | ValueError
          get_type(double("1")) + keys(m)[0]| "doublea"
          json.encode_to_string(m.a)        | "[1,2]"
          sys.get_env("UNSET")              | null
          """)
  void evaluates(String expression, String expected) {
    assertThat(outcome("[{a: {assign: [m: {a: [1, 2]}]}}, {b: {return: '${" + expression + "}'}}]"))
        .isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [a: {retrun: 1}]                                   | unsupported key retrun
          [a: {for: {}}]                                     | unsupported key for
          [a: {parallel: {}}]                                | unsupported key parallel
          [a: {return: 1, raise: x}]                         | unsupported key raise
          [a: {call: events.await_callback}]                 | unsupported call
          [a: {call: sys.sleep, args: {second: 1}}]          | unsupported key second
          [a: {call: http.post, args: {url: u, timeout: 1801}}] | the limit is 1800
          [a: {next: b}]                                     | unknown jump target b
          [a: {return: 1}, a: {return: 2}]                   | name a is taken
          [a: {return: '${x}'}]                              | main > a: undefined variable x
          [a: {return: '${now()}'}]                          | unknown function now
          [a: {return: '${len()}'}]                          | wrong number of arguments
          [a: {return: '${1 +}'}]                            | unexpected end
          [a: {return: 'x ${1}'}]                            | must be the whole value
          [a: {try: {raise: x}, except: {as: e, steps: [b: {next: c}]}}, c: {return: '${e}'}] | undefined variable e
          {main: {steps: [a: {call: f}]}, f: {params: [p], steps: [a: {return: 1}]}} | missing key p
          {f: {steps: [a: {return: 1}]}}                     | there is no main
          [a: {return: 1                                     | invalid YAML
          """)
  void refusesToDeploy(String yaml, String complaint) {
    assertRefused(yaml, Map.of(), complaint);
  }

  @Test
  void refusesToDeployBeyondALimit() {
    String valid = "[a: {return: 1}]";
    assertRefused(valid + " ".repeat(128 * 1024), Map.of(), "bytes of source");
    assertRefused("[a: {return: '${" + "1+".repeat(200) + "1}'}]", Map.of(), "401 characters");
    assertRefused("[a: {assign: [" + "x: 1, ".repeat(51) + "]}]", Map.of(), "51 assignments");
    assertRefused(
        "[a: {switch: [" + "{condition: true, next: a}, ".repeat(51) + "]}]",
        Map.of(),
        "51 conditions");
    assertRefused(
        valid,
        IntStream.range(0, 21).boxed().collect(toMap(i -> "V" + i, i -> "")),
        "21 environment");
    assertRefused(valid, Map.of("GOOGLE_X", ""), "reserved");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          [a: {next: a}]                                                   | steps exceeded
          [a: {try: {steps: [b: {next: b}]}, except: {as: e, steps: [c: {return: 1}]}}] | steps exceeded
          [a: {assign: [s: x]}, b: {assign: [s: '${s + s}'], next: b}]     | string's bytes exceeded
          [a: {assign: [s: x]}, b: {assign: [s: ['${s}', '${s}']], next: b}] | variables' bytes exceeded
          {main: {steps: [a: {call: f}]}, f: {steps: [a: {call: f}]}}      | call depth exceeded
          [a: {call: http.post, args: {url: u, timeout: '${1801}'}}]       | from 0 to 1800
          [a: {call: http.post, args: {url: 'file:///tmp/a'}}]             | only http:// URLs on loopback
          """)
  void failsWhileRunning(String yaml, String complaint) {
    Execution execution = execute(yaml);

    assertThat(execution.succeeded()).isFalse();
    assertThat(execution.result().path("message").asString()).contains(complaint);
  }

  @ParameterizedTest
  @CsvSource({
    "'', 1",
    "'except: {as: e, steps: [b: {return: 1}]}', 3",
    "'retry: \"${http.default_retry}\"', 6"
  })
  void countsStepsAsDocumented(String handling, int steps) {
    String call = "{call: sys.sleep, args: {seconds: 0}}";
    String step = handling.isEmpty() ? call : "{try: " + call + ", " + handling + "}";

    assertThat(execute("[a: " + step + "]").steps()).isEqualTo(steps);
  }

  @Test
  void exceptSeesTheErrorOnceRetriesRunOut() {
    String yaml =
        """
        main:
          steps:
            - init: {assign: [tries: 0]}
            - attempt:
                try:
                  steps:
                    - count: {assign: [tries: '${tries + 1}']}
                    - fail: {raise: {code: 7}}
                retry:
                  predicate: ${isSeven}
                  max_retries: 2
                  backoff: {initial_delay: 0.001, max_delay: 1, multiplier: 2}
                except:
                  as: e
                  steps:
                    - report: {return: '${[tries, e.code]}'}
        isSeven:
          params: [e]
          steps:
            - judge: {return: '${e.code == 7}'}
        """;

    assertThat(outcome(yaml)).isEqualTo("[3,7]");
  }

  @Test
  void httpFailuresHaveTheirTags() {
    assertThat(outcome(post("http://" + Loopback.hostAndPort(Loopback.freePort()), 10)))
        .isEqualTo("ConnectionFailedError");
    try (FakeEndpoint endpoint = new FakeEndpoint()) {
      endpoint.answerInTurn(new Reply(200, " ".repeat(2 * 1024 * 1024) + "1"));
      assertThat(outcome(post(endpoint.url(), 10))).isEqualTo("ResourceLimitError");
      endpoint.answer(request -> {
        Thread.sleep(60_000);
        return Reply.of(200);
      });
      assertThat(outcome(post(endpoint.url(), 0.1))).isEqualTo("TimeoutError");
    }
  }

  @Test
  void theDefaultPolicyDoesNotRetry500() {
    try (FakeEndpoint endpoint = new FakeEndpoint()) {
      endpoint.answerInTurn(Reply.of(500), Reply.of(200));
      String yaml =
          "[a: {try: {call: http.post, args: {url: '%s'}}, retry: '${http.default_retry}'}]";

      assertThat(outcome(yaml.replace("%s", endpoint.url().toString()))).isEqualTo("HttpError");
    }
  }

  @Test
  void anInterruptOrCloseEndsASleepingExecution() {
    WorkflowsStandIn workflow =
        new WorkflowsStandIn("[a: {call: sys.sleep, args: {seconds: 600}}]", Map.of());
    CompletableFuture<Execution> waiting =
        CompletableFuture.supplyAsync(() -> workflow.execute(""));

    Thread.currentThread().interrupt();
    assertThatThrownBy(() -> workflow.execute("")).hasMessageStartingWith("Interrupted");
    assertThat(Thread.interrupted()).isTrue();

    workflow.close();
    assertThatThrownBy(waiting::join).hasCauseInstanceOf(LocalStackException.class);
  }

  private static String post(Object url, double timeout) {
    return "[a: {call: http.post, args: {url: '%s', timeout: %s}}]".formatted(url, timeout);
  }

  private static void assertRefused(
      String yaml, Map<String, String> environment, String complaint) {
    assertThatThrownBy(() -> new WorkflowsStandIn(yaml, environment))
        .isInstanceOf(LocalStackException.class)
        .hasMessageContaining(complaint);
  }

  private static Execution execute(String yaml) {
    try (WorkflowsStandIn workflow = new WorkflowsStandIn(yaml, Map.of())) {
      return workflow.execute("");
    }
  }

  /** The result as JSON, or the error's tag. */
  private static String outcome(String yaml) {
    Execution execution = execute(yaml);
    return execution.succeeded()
        ? execution.result().toString()
        : execution.result().at("/tags/0").asString();
  }
}
