<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>mca-fixtures</artifactId>
  <description>The fake PE of the components' unit tests. Not published</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-core</artifactId>
      <version>${project.version}</version>
    </dependency>
  </dependencies>
</project>
