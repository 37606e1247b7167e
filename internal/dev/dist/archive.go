package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/cli"
)

const binary = "weft"

// commonFiles returns, by path, what every archive holds beside the binary. Of the clone's files it takes only those that git tracks.
func commonFiles(ctx context.Context) (map[string][]byte, error) {
	tracked, err := run(ctx, nil, "git", "ls-files", "LICENSE", "README.md", "CHANGELOG.md", "docs", "deploy")
	if err != nil {
		return nil, err
	}
	files := map[string][]byte{}
	for path := range strings.SplitSeq(tracked, "\n") {
		if files[path], err = os.ReadFile(path); err != nil {
			return nil, err
		}
	}
	for shell, name := range map[string]string{"bash": "weft.bash", "zsh": "_weft", "fish": "weft.fish"} {
		var script bytes.Buffer
		if (cli.Process{Stdout: &script, Stderr: os.Stderr, Getenv: os.Getenv}).Run(ctx, []string{"completion", shell}) != 0 {
			return nil, fmt.Errorf("weft completion %s failed", shell)
		}
		files["completions/"+name] = script.Bytes()
	}
	return files, nil
}

// pack returns a gzipped tar of the files within dir, which says nothing of the machine that made it.
func pack(dir string, files map[string][]byte, date time.Time) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	entries := tar.NewWriter(zipped)
	for _, path := range slices.Sorted(maps.Keys(files)) {
		header := &tar.Header{Name: dir + "/" + path, Size: int64(len(files[path])), Mode: 0o644, ModTime: date}
		if path == binary {
			header.Mode = 0o755
		}
		if err := entries.WriteHeader(header); err != nil {
			return nil, err
		} else if _, err := entries.Write(files[path]); err != nil {
			return nil, err
		}
	}
	err := errors.Join(entries.Close(), zipped.Close())
	return archive.Bytes(), err
}
