<configuration>
  <property><name>fs.defaultFS</name><value>hdfs://{{.Nodes.NameNode.Address 0}}</value></property>
  <property><name>hadoop.tmp.dir</name><value>{{html .Dir}}</value></property>
</configuration>
