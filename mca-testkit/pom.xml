<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>mca-testkit</artifactId>
  <description>Many PEs in one JVM, a simulated fabric, contract suites and the semantic suite</description>

  <dependencies>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-all</artifactId>
      <version>${project.version}</version>
    </dependency>
    <!-- Only the contract suites need it, and those who extend them bring their own. -->
    <dependency>
      <groupId>org.testng</groupId>
      <artifactId>testng</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
