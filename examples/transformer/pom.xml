<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <!-- For the formatter and the checks. A project of your own needs no parent. -->
  <parent>
    <groupId>dev.tideway</groupId>
    <artifactId>tideway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tideway-example-transformer</artifactId>
  <description>A worked example of a transformer</description>

  <dependencies>
    <!-- Google's spanner-migrations-sdk has the same classes, and serves as well. -->
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-plugin-api</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>

  <build>
    <finalName>transformer</finalName>
  </build>
</project>
