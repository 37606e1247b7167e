//go:build !race

package server_test

import (
	"flag"
	"runtime"
	"strconv"
	"testing"
)

// TestMain runs two tests for each core unless -parallel says otherwise, since they wait for half of their time.
// Under the race detector they do not.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(2*runtime.GOMAXPROCS(0))); err != nil {
		panic(err)
	}
	m.Run()
}
