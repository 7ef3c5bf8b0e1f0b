<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>mca-tests</artifactId>
  <description>The tests of whole stacks and of real processes. Not published</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
    <maven.deploy.skip>true</maven.deploy.skip>
    <maven.javadoc.skip>true</maven.javadoc.skip>
    <maven.source.skip>true</maven.source.skip>
    <distribution>${project.basedir}/../mca-cli/target</distribution>
    <skipped.groups>system</skipped.groups>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-cli</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-testkit</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-fixtures</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <excludedGroups>${skipped.groups}</excludedGroups>
          <properties>
            <listener>org.jmca.cli.SkippedTestsNotice</listener>
          </properties>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <useModulePath>false</useModulePath>
          <argLine>--enable-native-access=ALL-UNNAMED -XX:+UseSerialGC</argLine>
          <properties>
            <usedefaultlisteners>false</usedefaultlisteners>
          </properties>
          <systemPropertyVariables>
            <mcatest.archive>${distribution}/jmca-${project.version}.tar.gz</mcatest.archive>
          </systemPropertyVariables>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
            <configuration>
              <excludedGroups>${skipped.groups}</excludedGroups>
              <!-- These tests start processes, and much of their time is spent waiting. -->
              <parallel>classes</parallel>
              <threadCount>2</threadCount>
              <properties>
                <listener>org.jmca.cli.SkippedTestsNotice</listener>
              </properties>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dsystem adds the tests that need root, QEMU, Slurm, MPI, gigabytes or more than a few seconds. -->
    <profile>
      <id>system</id>
      <activation>
        <property>
          <name>system</name>
        </property>
      </activation>
      <properties>
        <skipped.groups>alone</skipped.groups>
        <!-- Races show in optimized code. Without this profile, only real processes get the optimizing compiler. -->
        <test.jit/>
      </properties>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-failsafe-plugin</artifactId>
            <configuration>
              <!-- A test that -Dit.test names is in only one of the two executions. -->
              <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            </configuration>
            <executions>
              <!-- The emulated guest needs both cores to keep its time limits, and dozens of JVMs would starve another test. -->
              <execution>
                <id>alone</id>
                <goals>
                  <goal>integration-test</goal>
                  <goal>verify</goal>
                </goals>
                <configuration>
                  <groups>alone</groups>
                  <reportsDirectory>${project.build.directory}/alone-reports</reportsDirectory>
                  <summaryFile>${project.build.directory}/alone-reports/failsafe-summary.xml</summaryFile>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
