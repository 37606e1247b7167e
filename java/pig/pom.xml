<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.weftdb</groupId>
    <artifactId>weft-parent</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>weft-pig</artifactId>
  <description>A loader and a storer for Pig.</description>

  <dependencies>
    <dependency>
      <groupId>io.github.weftdb</groupId>
      <artifactId>weft-hadoop</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>org.apache.hadoop</groupId>
      <artifactId>hadoop-client</artifactId>
      <version>${hadoop.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.apache.pig</groupId>
      <artifactId>pig</artifactId>
      <version>${pig.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.github.weftdb</groupId>
      <artifactId>weft-testing</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-shade-plugin</artifactId>
        <configuration>
          <artifactSet>
            <!-- Hadoop's jar holds it already. -->
            <excludes>
              <exclude>io.github.weftdb:weft-client</exclude>
            </excludes>
          </artifactSet>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
