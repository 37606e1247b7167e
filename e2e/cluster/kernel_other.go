//go:build !linux

package cluster

import (
	"errors"
	"os"
	"syscall"
)

func dropPackets(syscall.Conn, bool) error { return errors.ErrUnsupported }

func onDisk(*os.File) (int64, error) { return 0, errors.ErrUnsupported }
