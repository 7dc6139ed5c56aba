<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.tideway</groupId>
    <artifactId>tideway</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>tideway-verify</artifactId>
  <description>Comparison of a source with Spanner</description>

  <dependencies>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-spanner</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-copy</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-replicate</artifactId>
    </dependency>
  </dependencies>
</project>
