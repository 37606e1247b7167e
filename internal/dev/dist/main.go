// Command dist builds the archives of a release, the Python wheel, the jars and their checksums. make dist runs it, at the root.
//
// The same commit, Go, hatchling and JDK give the same bytes: every file is dated as the commit is.
package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"flag"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

const output = "dist"

func main() {
	version := flag.String("version", "", "what weft version prints (default: from git describe)")
	flag.Parse()
	if err := build(context.Background(), *version, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// build makes an archive for each target, such as linux/amd64.
func build(ctx context.Context, version string, targets []string) error {
	epoch, err := run(ctx, nil, "git", "log", "-1", "--format=%ct")
	if err == nil && version == "" {
		version, err = run(ctx, nil, "git", "describe", "--tags", "--match=v*", "--always", "--dirty")
	}
	if err != nil {
		return fmt.Errorf("a release is built from a git clone: %w", err)
	}
	seconds, err := strconv.ParseInt(epoch, 10, 64)
	if err != nil {
		return err
	}
	files, err := commonFiles(ctx)
	if err != nil {
		return err
	} else if err := os.RemoveAll(output); err != nil {
		return err
	} else if err := os.Mkdir(output, 0o755); err != nil {
		return err
	}
	for _, target := range targets {
		if files[binary], err = compile(ctx, version, target); err != nil {
			return err
		}
		name := fmt.Sprintf("weft-%s-%s", version, strings.Replace(target, "/", "-", 1))
		archive, err := pack(name, files, time.Unix(seconds, 0))
		if err != nil {
			return err
		} else if err := os.WriteFile(filepath.Join(output, name+".tar.gz"), archive, 0o644); err != nil {
			return err
		}
	}
	if _, err := run(ctx, []string{"SOURCE_DATE_EPOCH=" + epoch}, "python3", "-m", "pip", "wheel", "--quiet", "--no-deps", "--wheel-dir", output, "./python"); err != nil {
		return err
	}
	if err := buildJars(ctx, version, epoch); err != nil {
		return err
	}
	return writeChecksums(os.Stdout)
}

// buildJars makes one for the client and for each engine. epoch is the commit's time, in seconds.
func buildJars(ctx context.Context, version, epoch string) error {
	report, err := run(ctx, nil, "mvn", "--batch-mode", "--quiet", "--file=java", "clean", "package", "-Dmaven.test.skip",
		"-Drevision="+version, "-Dproject.build.outputTimestamp="+epoch)
	if err != nil {
		return fmt.Errorf("%w\n%s", err, report)
	}
	for _, module := range []string{"client", "hadoop", "pig", "flink", "storm"} {
		name := fmt.Sprintf("weft-%s-%s.jar", module, version)
		if err := os.Rename(filepath.Join("java", module, "target", name), filepath.Join(output, name)); err != nil {
			return err
		}
	}
	return nil
}

func compile(ctx context.Context, version, target string) ([]byte, error) {
	system, architecture, _ := strings.Cut(target, "/")
	path := filepath.Join(output, binary)
	if _, err := run(ctx, []string{"GOOS=" + system, "GOARCH=" + architecture, "CGO_ENABLED=0", "GOWORK=off"},
		"go", "build", "-trimpath", "-ldflags=-s -w -X main.version="+version, "-o", path, "./cmd/weft"); err != nil {
		return nil, err
	}
	program, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	return program, os.Remove(path)
}

// writeChecksums lists what was built as sha256sum does, in a file and to report.
func writeChecksums(report io.Writer) error {
	entries, err := os.ReadDir(output)
	if err != nil {
		return err
	}
	var sums []byte
	for _, entry := range entries {
		content, err := os.ReadFile(filepath.Join(output, entry.Name()))
		if err != nil {
			return err
		}
		sums = fmt.Appendf(sums, "%x  %s\n", sha256.Sum256(content), entry.Name())
	}
	if _, err := report.Write(sums); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(output, "SHA256SUMS"), sums, 0o644)
}

// run returns what a program prints, given more variables.
func run(ctx context.Context, env []string, name string, args ...string) (string, error) {
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), env...), os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return string(out), fmt.Errorf("%s %s: %w", name, strings.Join(args, " "), err)
	}
	return string(bytes.TrimSpace(out)), nil
}
