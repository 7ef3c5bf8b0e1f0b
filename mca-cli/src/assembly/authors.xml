<?xml version="1.0" encoding="UTF-8"?>
<!-- What a release adds to the distribution. None of it is in lib/, which is on every program's class path. -->
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>authors</id>
  <includeBaseDirectory>false</includeBaseDirectory>
  <fileSets>
    <fileSet>
      <directory>../mca-core/target/reports/apidocs</directory>
      <outputDirectory>javadoc/core</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>../mca-testkit/target/reports/apidocs</directory>
      <outputDirectory>javadoc/testkit</outputDirectory>
    </fileSet>
    <fileSet>
      <directory>..</directory>
      <outputDirectory>sources</outputDirectory>
      <includes>
        <include>mca-*/src/main/**</include>
      </includes>
      <excludes>
        <exclude>mca-fixtures/**</exclude>
      </excludes>
    </fileSet>
  </fileSets>
  <files>
    <file>
      <source>../mca-testkit/target/mca-testkit-${project.version}.jar</source>
      <outputDirectory>testkit</outputDirectory>
      <destName>mca-testkit.jar</destName>
    </file>
  </files>
</assembly>
