<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tideway</groupId>
    <artifactId>tideway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../pom.xml</relativePath>
  </parent>

  <artifactId>tideway-functions</artifactId>
  <description>The deployed entry points: control, copy and writer functions, and the poller</description>

  <dependencies>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-gcp</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-sources</artifactId>
    </dependency>
    <dependency>
      <groupId>com.google.cloud.functions</groupId>
      <artifactId>functions-framework-api</artifactId>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>dev.failsafe</groupId>
      <artifactId>failsafe</artifactId>
    </dependency>
    <!-- JSON logs for the deployed JAR. Optional, so that the command keeps its plain ones. -->
    <dependency>
      <groupId>ch.qos.logback</groupId>
      <artifactId>logback-classic</artifactId>
      <version>1.6.10</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>net.logstash.logback</groupId>
      <artifactId>logstash-logback-encoder</artifactId>
      <version>9.0</version>
      <scope>runtime</scope>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-verify</artifactId>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
        <filtering>true</filtering>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>${project.build.directory}/tideway-functions.jar</outputFile>
          <transformers combine.children="append">
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
              <mainClass>dev.tideway.functions.PollerService</mainClass>
              <manifestEntries>
                <Implementation-Version>${project.version}</Implementation-Version>
                <Multi-Release>true</Multi-Release>
                <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
              </manifestEntries>
            </transformer>
          </transformers>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>terraform-artifacts</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- Cloud Run functions takes a built JAR when it is alone in an archive. -->
                <zip destfile="${project.build.directory}/tideway-functions.zip" compress="false"
                     basedir="${project.build.directory}" includes="tideway-functions.jar"/>
                <copy file="${project.build.outputDirectory}/tideway-version.txt" todir="${project.build.directory}"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
