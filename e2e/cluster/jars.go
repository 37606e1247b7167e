// Package cluster runs real Kafka, real HBase and Weft's daemons as local processes, for the tests,
// for make cluster, and inside the containers of docker-compose.yml.
//
// Kafka and HBase run from jars that Maven fetches once. Each is a single node, or with Nodes several on one
// machine: fit for trying things out, not for keeping data.
package cluster

import (
	"context"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"text/template"

	"github.com/gofrs/flock"
)

//go:embed config
var config embed.FS

// Missing returns what must be installed before a cluster can run, or nil.
func Missing() error {
	var missing []string
	for _, tool := range []string{"java", "mvn"} {
		if _, err := exec.LookPath(tool); err != nil {
			missing = append(missing, tool)
		}
	}
	if len(missing) == 0 {
		return nil
	}
	return fmt.Errorf("%v not found: real Kafka and HBase need Java 17 and Maven "+
		"(Debian: apt-get install openjdk-17-jre-headless maven; macOS: brew install openjdk@17 maven)", missing)
}

// Jars returns the directory of the jars of kafka, hbase, opentsdb or questdb, fetching them into the user's cache the first time.
func Jars(ctx context.Context, server string) (string, error) {
	pom, err := config.ReadFile("config/" + server + ".pom.xml")
	cache, cacheErr := os.UserCacheDir()
	if err = errors.Join(err, cacheErr); err != nil {
		return "", err
	}
	home := filepath.Join(cache, "weft", fmt.Sprintf("%s-%.6x", server, sha256.Sum256(pom)))
	if err := os.MkdirAll(home, 0o755); err != nil {
		return "", err
	}
	lock := flock.New(filepath.Join(home, "lock"))
	if err := lock.Lock(); err != nil {
		return "", err
	}
	defer lock.Close()
	jars := filepath.Join(home, "jars")
	if _, err := os.Stat(jars); err == nil {
		return jars, nil
	}

	fmt.Fprintf(os.Stderr, "Fetching the jars of %s into %s; this is done once.\n", server, home)
	if err := os.WriteFile(filepath.Join(home, "pom.xml"), pom, 0o644); err != nil {
		return "", err
	}
	mvn := exec.CommandContext(ctx, "mvn", "--batch-mode", "--quiet", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=partial")
	mvn.Dir = home
	if out, err := mvn.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot fetch the jars of %s: %w\n%s", server, err, out)
	}
	return jars, os.Rename(filepath.Join(home, "partial"), jars)
}

// render writes a file of the configuration into dir, under the last element of its name.
func render(dir, name string, values any) error {
	t, err := template.ParseFS(config, "config/"+name)
	if err == nil {
		err = os.MkdirAll(dir, 0o755)
	}
	if err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, filepath.Base(name)))
	if err != nil {
		return err
	}
	return errors.Join(t.Execute(file, values), file.Close())
}
