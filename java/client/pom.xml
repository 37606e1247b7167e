<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.github.weftdb</groupId>
    <artifactId>weft-parent</artifactId>
    <version>${revision}</version>
  </parent>
  <artifactId>weft-client</artifactId>
  <description>Reads and writes Weft over HTTP, for the engines' modules.</description>

  <!-- Optional, because the jar holds them under other names. -->
  <dependencies>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-format</artifactId>
      <version>18.3.0</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>com.google.code.gson</groupId>
      <artifactId>gson</artifactId>
      <version>2.13.2</version>
      <optional>true</optional>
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
          <minimizeJar>true</minimizeJar>
          <artifactSet>
            <includes>
              <include>org.apache.arrow:*</include>
              <include>com.google.flatbuffers:*</include>
              <include>com.google.code.gson:*</include>
            </includes>
          </artifactSet>
          <relocations>
            <relocation>
              <pattern>org.apache.arrow</pattern>
              <shadedPattern>io.github.weftdb.shaded.arrow</shadedPattern>
            </relocation>
            <relocation>
              <pattern>com.google</pattern>
              <shadedPattern>io.github.weftdb.shaded.google</shadedPattern>
            </relocation>
          </relocations>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
