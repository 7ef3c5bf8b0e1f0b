<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>mca-pmi-tcp</artifactId>
  <description>Start-up over TCP, with no launcher</description>

  <dependencies>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-core</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-fixtures</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
