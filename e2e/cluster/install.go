package cluster

import (
	"context"
	"fmt"
	"hash/crc32"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Install returns the path of a Go program, which it installs into the user's cache the first time.
func Install(ctx context.Context, program, version string, flags ...string) (string, error) {
	cache, err := os.UserCacheDir()
	name := path.Base(program)
	folder := name + "-" + version
	if len(flags) > 0 { // other flags make another program
		folder += fmt.Sprintf("-%08x", crc32.ChecksumIEEE([]byte(strings.Join(flags, " "))))
	}
	binary := filepath.Join(cache, "weft", folder, name)
	if _, missing := os.Stat(binary); err != nil || missing == nil {
		return binary, err
	}
	install := exec.CommandContext(ctx, "go", slices.Concat([]string{"install"}, flags, []string{program + "@" + version})...)
	install.Env = append(os.Environ(), "GOBIN="+filepath.Dir(binary))
	if out, err := install.CombinedOutput(); err != nil {
		return "", fmt.Errorf("cannot install %s: %w\n%s", name, err, out)
	}
	return binary, nil
}
