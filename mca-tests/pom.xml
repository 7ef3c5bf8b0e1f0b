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
    <distribution>${project.basedir}/../mca-cli/target</distribution>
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
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <skipIfEmpty>true</skipIfEmpty>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <useModulePath>false</useModulePath>
          <argLine>--enable-native-access=ALL-UNNAMED</argLine>
          <excludedGroups>${skipped.groups}</excludedGroups>
          <properties>
            <listener>org.jmca.cli.SkippedTestsNotice</listener>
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
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- -Dsystem adds the tests that need root, QEMU, Slurm, MPI, gigabytes or much time. -->
    <profile>
      <id>without-system-tests</id>
      <activation>
        <property>
          <name>!system</name>
        </property>
      </activation>
      <properties>
        <skipped.groups>system</skipped.groups>
      </properties>
    </profile>
  </profiles>
</project>
