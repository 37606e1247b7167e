<configuration>
  <property><name>dfs.namenode.http-address</name><value>{{.Nodes.NameNode.Address 1}}</value></property>
  <property><name>dfs.namenode.safemode.extension</name><value>0</value></property>
  <property><name>dfs.namenode.datanode.registration.ip-hostname-check</name><value>false</value></property>
  <property><name>dfs.heartbeat.interval</name><value>1</value></property>

  <property><name>dfs.datanode.hostname</name><value>{{.Host}}</value></property>
  <property><name>dfs.datanode.address</name><value>{{.Address 0}}</value></property>
  <property><name>dfs.datanode.ipc.address</name><value>{{.Address 1}}</value></property>
  <property><name>dfs.datanode.http.address</name><value>{{.Address 2}}</value></property>
  <property><name>dfs.datanode.http.internal-proxy.port</name><value>{{.Offset 3}}</value></property>

  <!-- Without this a flushed file is only in the DataNodes' memory when HBase drops the WAL that it stands for. -->
  <property><name>dfs.datanode.synconclose</name><value>true</value></property>

  <!-- With three DataNodes there is none to replace one that fails, and one that has failed is soon back. -->
  <property><name>dfs.client.block.write.replace-datanode-on-failure.policy</name><value>NEVER</value></property>
  <property><name>dfs.client.write.exclude.nodes.cache.expiry.interval.millis</name><value>10000</value></property>
</configuration>
