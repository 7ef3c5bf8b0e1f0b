<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>mca-testkit</artifactId>
  <description>Many PEs in one JVM, a simulated fabric and contract suites</description>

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

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The launcher's hints that keep system calls free of garbage, which GarbageTest counts. -->
          <argLine>
            --enable-native-access=ALL-UNNAMED -XX:CompileCommand=quiet
            -XX:CompileCommand=inline,jdk.internal.foreign.AbstractMemorySegmentImpl::asSlice*
            -XX:CompileCommand=inline,jdk.internal.foreign.AbstractMemorySegmentImpl::equals
            -XX:CompileCommand=inline,jdk.internal.foreign.abi.SharedUtils::checkNative
          </argLine>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
