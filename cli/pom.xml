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

  <artifactId>tideway-cli</artifactId>
  <description>The tideway command and its runners</description>

  <dependencies>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-functions</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-verify</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.tideway</groupId>
      <artifactId>tideway-local-stack</artifactId>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
    <dependency>
      <groupId>me.tongfei</groupId>
      <artifactId>progressbar</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-simple</artifactId>
      <scope>runtime</scope>
    </dependency>
  </dependencies>

  <build>
    <resources>
      <resource>
        <directory>src/main/resources</directory>
      </resource>
      <resource>
        <directory>../workflows</directory>
        <targetPath>deployment</targetPath>
      </resource>
    </resources>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <outputFile>${project.build.directory}/tideway.jar</outputFile>
          <transformers combine.children="append">
            <transformer implementation="org.apache.maven.plugins.shade.resource.ManifestResourceTransformer">
              <mainClass>dev.tideway.cli.Tideway</mainClass>
              <manifestEntries>
                <Implementation-Version>${project.version}</Implementation-Version>
                <Multi-Release>true</Multi-Release>
                <Enable-Native-Access>ALL-UNNAMED</Enable-Native-Access>
              </manifestEntries>
            </transformer>
            <!-- The emulators runner runs the very JAR that is deployed. -->
            <transformer implementation="org.apache.maven.plugins.shade.resource.IncludeResourceTransformer">
              <resource>deployment/tideway-functions.jar</resource>
              <file>${project.basedir}/../functions/target/tideway-functions.jar</file>
            </transformer>
          </transformers>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-antrun-plugin</artifactId>
        <executions>
          <execution>
            <id>date-the-jar</id>
            <phase>package</phase>
            <goals>
              <goal>run</goal>
            </goals>
            <configuration>
              <target>
                <!-- A JAR that comes out the same keeps its date, and ./tideway would build it at every start. -->
                <touch file="${project.build.directory}/tideway.jar"/>
              </target>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
