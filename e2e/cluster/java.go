package cluster

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// kafkaClusterID is any 16 bytes in base64.
const kafkaClusterID = "V2VmdExvY2FsQ2x1c3Rlcg"

// javaOptions returns what a JVM needs to run a class of kafka or hbase, whose jars include HDFS and ZooKeeper.
// The files in conf are on its class path.
func javaOptions(ctx context.Context, server, conf string) ([]string, error) {
	jars, err := Jars(ctx, server)
	if err != nil {
		return nil, err
	}
	options := []string{"-Djava.net.preferIPv4Stack=true", "-cp", conf + string(os.PathListSeparator) + filepath.Join(jars, "*")}
	if server == "kafka" {
		return options, nil
	}
	for _, internals := range []string{
		"java.io", "java.lang", "java.lang.reflect", "java.nio", "java.util", "java.util.concurrent", "jdk.internal.misc", "jdk.internal.ref", "sun.nio.ch",
	} {
		options = append(options, "--add-opens=java.base/"+internals+"=ALL-UNNAMED")
	}
	return append(options, "-Dorg.apache.hbase.thirdparty.io.netty.tryReflectionSetAccessible=true"), nil
}

// formatOnce runs a class that prepares a server's storage, unless the file that it leaves exists.
func formatOnce(ctx context.Context, leaves string, options, command []string) error {
	if _, err := os.Stat(leaves); err == nil {
		return nil
	}
	if out, err := exec.CommandContext(ctx, "java", slices.Concat(options, command)...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", command[0], err, out)
	}
	return nil
}

// formatKafka returns the command that prepares a broker's storage.
func formatKafka(properties string) []string {
	return []string{"kafka.tools.StorageTool", "format", "--cluster-id", kafkaClusterID, "--config", properties}
}
