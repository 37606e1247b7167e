package cluster

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CutPower stops a node as the loss of its machine's power would. Its clients are told nothing, and its files lose
// what had not reached the disk. It returns how many bytes that was.
//
// On a file system that cannot say which bytes those are, such as tmpfs, the files stay whole and it fails with errors.ErrUnsupported.
func (n *Node) CutPower() (lost int64, err error) {
	if n.Proxy != nil {
		if err := n.Proxy.Unplug(true); err != nil {
			return 0, fmt.Errorf("unplugging %v: %s", n, err.Error()) // which must not pass for the file system's refusal
		}
		n.unplugged = true
	}
	n.Kill()
	err = filepath.WalkDir(n.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path == n.Log {
			return err
		}
		dropped, err := dropUnsynced(path)
		lost += dropped
		return err
	})
	return lost, err
}

// plugIn lets clients reach a node again after CutPower.
func (n *Node) plugIn() error {
	if !n.unplugged {
		return nil
	}
	n.unplugged = false
	return n.Proxy.Unplug(false)
}

// dropUnsynced cuts a file at its first byte that is only in memory, and returns how many went.
func dropUnsynced(path string) (dropped int64, err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return 0, err
	}
	kept, err := onDisk(file)
	if err != nil || kept >= info.Size() {
		return 0, err
	}
	return info.Size() - kept, file.Truncate(kept)
}
