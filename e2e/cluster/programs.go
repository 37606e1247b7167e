package cluster

import "path/filepath"

// program is how one kind of Node is run. conf is the directory of its configuration.
type program struct {
	name, jars, heap string
	// files is its configuration, and webPages the folders that it will not start without.
	files, webPages []string
	// format, which may be nil, is run first unless the node's directory holds formatted.
	format    func(conf string) []string
	formatted string
	run       func(conf string) []string
	// ready is the texts of which it prints one once it serves.
	ready []string
}

func always(command ...string) func(string) []string {
	return func(string) []string { return command }
}

func hdfsFiles() []string  { return []string{"nodes/core-site.xml", "nodes/hdfs-site.xml"} }
func hbaseFiles() []string { return append(hdfsFiles(), "nodes/hbase-site.xml") }

// broker serves once two of the three run.
func broker() program {
	properties := func(conf string) string { return filepath.Join(conf, "server.properties") }
	return program{
		name: "broker", jars: "kafka", heap: "512m",
		files:     []string{"nodes/server.properties"},
		format:    func(conf string) []string { return formatKafka(properties(conf)) },
		formatted: filepath.Join("log", "meta.properties"),
		run:       func(conf string) []string { return []string{"kafka.Kafka", properties(conf)} },
		ready:     []string{"Kafka Server started"},
	}
}

func zooKeeper() program {
	return program{
		name: "zookeeper", jars: "hbase", heap: "128m",
		files: []string{"nodes/zoo.cfg"},
		run: func(conf string) []string {
			return []string{"org.apache.zookeeper.server.ZooKeeperServerMain", filepath.Join(conf, "zoo.cfg")}
		},
		ready: []string{"Using checkIntervalMs"},
	}
}

func nameNode() program {
	const class = "org.apache.hadoop.hdfs.server.namenode.NameNode"
	return program{
		name: "namenode", jars: "hbase", heap: "256m",
		files:     hdfsFiles(),
		webPages:  []string{"hdfs", "static"},
		format:    always(class, "-format", "-nonInteractive"),
		formatted: "dfs",
		run:       always(class),
		ready:     []string{"NameNode RPC up"},
	}
}

func dataNode() program {
	return program{
		name: "datanode", jars: "hbase", heap: "256m",
		files:    hdfsFiles(),
		webPages: []string{"datanode", "static"},
		run:      always("org.apache.hadoop.hdfs.server.datanode.DataNode"),
		ready:    []string{"successfully registered with NN"},
	}
}

// master stands by if another is active. An active one serves once a region server has reported to it.
func master() program {
	return program{
		name: "master", jars: "hbase", heap: "384m",
		files: hbaseFiles(),
		run:   always("org.apache.hadoop.hbase.master.HMaster", "start"),
		// One that finds its own earlier self registered may lose the place to another just then, and stands by without a word.
		ready: []string{"Master has completed initialization", "Another master is the active master", "master was restarted? Deleting node"},
	}
}

func regionServer() program {
	return program{
		name: "regionserver", jars: "hbase", heap: "768m",
		files: hbaseFiles(),
		run:   always("org.apache.hadoop.hbase.regionserver.HRegionServer", "start"),
		ready: []string{"Serving as"},
	}
}
