<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.jmca</groupId>
    <artifactId>jmca</artifactId>
    <version>0.1.0</version>
  </parent>
  <artifactId>mca-cli</artifactId>
  <description>The mca command and the distribution archive</description>

  <dependencies>
    <dependency>
      <groupId>org.jmca</groupId>
      <artifactId>mca-all</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-assembly-plugin</artifactId>
        <executions>
          <!-- target/jmca is the unpacked distribution, which the checkout's mca script and the tests run. -->
          <execution>
            <id>unpacked</id>
            <phase>package</phase>
            <goals>
              <goal>single</goal>
            </goals>
            <configuration>
              <descriptors>
                <descriptor>src/assembly/distribution.xml</descriptor>
              </descriptors>
              <formats>
                <format>dir</format>
              </formats>
              <finalName>jmca</finalName>
              <appendAssemblyId>false</appendAssemblyId>
              <attach>false</attach>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <useModulePath>false</useModulePath>
          <argLine>--enable-native-access=ALL-UNNAMED</argLine>
          <excludedGroups>${skipped.groups}</excludedGroups>
          <systemPropertyVariables>
            <mcatest.command>${project.build.directory}/jmca/bin/mca</mcatest.command>
            <mcatest.skipped>${skipped.groups}</mcatest.skipped>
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
    <!-- -Dsystem adds the tests that need root, QEMU, Slurm, MPI, gigabytes or long pauses. -->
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
