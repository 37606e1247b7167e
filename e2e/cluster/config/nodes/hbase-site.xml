<!-- A master or a region server, on HDFS. -->
<configuration>
  <property><name>hbase.cluster.distributed</name><value>true</value></property>
  <property><name>hbase.rootdir</name><value>hdfs://{{.Nodes.NameNode.Address 0}}/hbase</value></property>
  <property><name>hbase.tmp.dir</name><value>{{html .Dir}}/tmp</value></property>
  <property><name>hbase.hfile.compaction.discharger.interval</name><value>1000</value></property>

  <property><name>hbase.zookeeper.quorum</name><value>{{.Nodes.ZooKeeper.Bind}}</value></property>
  <property><name>hbase.zookeeper.property.clientPort</name><value>{{.Nodes.ZooKeeper.Port}}</value></property>

  <!-- A dead server is noticed in 10 s. HBase's default is 90 s. -->
  <property><name>zookeeper.session.timeout</name><value>10000</value></property>
  <property><name>hbase.lease.recovery.first.timeout</name><value>1000</value></property>

  <!-- A region server that has come back gets regions again, so that its next failure is felt. -->
  <property><name>hbase.balancer.period</name><value>5000</value></property>
  <property><name>hbase.master.loadbalancer.class</name><value>org.apache.hadoop.hbase.master.balancer.SimpleLoadBalancer</value></property>

  <property><name>hbase.master.hostname</name><value>{{.Host}}</value></property>
  <property><name>hbase.master.ipc.address</name><value>{{.Bind}}</value></property>
  <property><name>hbase.master.port</name><value>{{.Port}}</value></property>
  <property><name>hbase.master.info.port</name><value>-1</value></property>
  <property><name>hbase.master.wait.on.regionservers.interval</name><value>500</value></property>
  <property><name>hbase.master.wait.on.regionservers.timeout</name><value>2000</value></property>

  <property><name>hbase.unsafe.regionserver.hostname</name><value>{{.Host}}</value></property>
  <property><name>hbase.regionserver.ipc.address</name><value>{{.Bind}}</value></property>
  <property><name>hbase.regionserver.port</name><value>{{.Port}}</value></property>
  <property><name>hbase.regionserver.info.port</name><value>-1</value></property>
{{- if not .Nodes.NoBulkDelete}}

  <property>
    <name>hbase.coprocessor.user.region.classes</name>
    <value>org.apache.hadoop.hbase.coprocessor.example.BulkDeleteEndpoint</value>
  </property>
{{- end}}
</configuration>
