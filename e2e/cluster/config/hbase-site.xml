<!-- ZooKeeper, a master and a region server in one JVM, on the local file system. -->
<configuration>
  <property><name>hbase.rootdir</name><value>file://{{html .Dir}}/root</value></property>
  <property><name>hbase.tmp.dir</name><value>{{html .Dir}}/tmp</value></property>

  <!-- The raw file system does not buffer for checksums, so the WAL holds what was acknowledged when the JVM is killed. -->
  <property><name>fs.file.impl</name><value>org.apache.hadoop.fs.RawLocalFileSystem</value></property>
  <property><name>hbase.wal.provider</name><value>filesystem</value></property>
  <property><name>hbase.unsafe.stream.capability.enforce</name><value>false</value></property>

  <!-- How long a file that a compaction has replaced stays in its region's directory. The default is two minutes. -->
  <property><name>hbase.hfile.compaction.discharger.interval</name><value>1000</value></property>

  <property><name>hbase.zookeeper.quorum</name><value>127.0.0.1</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>{{.Port}}</value></property>
  <property><name>hbase.zookeeper.property.clientPortAddress</name><value>{{.Bind}}</value></property>
  <property><name>hbase.zookeeper.property.dataDir</name><value>{{html .Dir}}/zookeeper</value></property>
  <property><name>zookeeper.session.timeout</name><value>30000</value></property>

  <property><name>hbase.master.hostname</name><value>{{.Host}}</value></property>
  <property><name>hbase.master.ipc.address</name><value>{{.Bind}}</value></property>
  <property><name>hbase.master.port</name><value>{{.Offset 1}}</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.master.wait.on.regionservers.interval</name><value>200</value></property>
  <property><name>hbase.master.wait.on.regionservers.timeout</name><value>1000</value></property>

  <property><name>hbase.unsafe.regionserver.hostname</name><value>{{.Host}}</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>{{.Bind}}</value></property>
  <property><name>hbase.regionserver.port</name><value>{{.Offset 2}}</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
{{- if not .NoBulkDelete}}

  <property>
    <name>hbase.coprocessor.user.region.classes</name>
    <value>org.apache.hadoop.hbase.coprocessor.example.BulkDeleteEndpoint</value>
  </property>
{{- end}}
</configuration>
