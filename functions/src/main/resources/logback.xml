<!-- One JSON object a line, with the members that Cloud Logging knows. -->
<configuration>
  <appender name="json" class="ch.qos.logback.core.ConsoleAppender">
    <encoder class="net.logstash.logback.encoder.LoggingEventCompositeJsonEncoder">
      <providers>
        <timestamp>
          <fieldName>time</fieldName>
          <timeZone>UTC</timeZone>
        </timestamp>
        <pattern>
          <pattern>{"severity": "%replace(%level){'WARN', 'WARNING'}", "logger": "%logger"}</pattern>
        </pattern>
        <message/>
        <stackTrace/>
      </providers>
    </encoder>
  </appender>

  <logger name="dev.tideway" level="INFO"/>
  <!-- Other libraries stay quiet: their failures arrive through Tideway's own messages, which hold no secret. -->
  <root level="OFF">
    <appender-ref ref="json"/>
  </root>
</configuration>
