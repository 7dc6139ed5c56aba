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
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-verify</artifactId>
    </dependency>
  </dependencies>

  <build>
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
    </plugins>
  </build>
</project>
