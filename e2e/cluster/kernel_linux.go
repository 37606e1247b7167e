package cluster

import (
	"errors"
	"math"
	"os"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

// dropPackets has the kernel discard all that comes for a socket, unanswered, or stop doing so.
func dropPackets(socket syscall.Conn, drop bool) error {
	raw, err := socket.SyscallConn()
	if err != nil {
		return err
	}
	var refusal error
	err = raw.Control(func(fd uintptr) {
		if !drop {
			refusal = unix.SetsockoptInt(int(fd), unix.SOL_SOCKET, unix.SO_DETACH_FILTER, 0)
			return
		}
		keepNoByte := unix.SockFilter{Code: unix.BPF_RET | unix.BPF_K}
		refusal = unix.SetsockoptSockFprog(int(fd), unix.SOL_SOCKET, unix.SO_ATTACH_FILTER, &unix.SockFprog{Len: 1, Filter: &keepNoByte})
	})
	return errors.Join(err, refusal)
}

// extentMap is the kernel's struct fiemap, with room for one extent.
type extentMap struct {
	start, length           uint64
	flags, mapped, count, _ uint32
	extent                  struct {
		logical, physical, length uint64
		_                         [2]uint64
		flags                     uint32
		_                         [3]uint32
	}
}

// onDisk returns how many of a file's first bytes have a place on the disk. ext4, XFS and Btrfs give bytes none until they write them.
func onDisk(file *os.File) (int64, error) {
	const (
		fiemap            = 0xc020660b
		delayedAllocation = 0x4
	)
	for offset := uint64(0); ; {
		m := extentMap{start: offset, length: math.MaxInt64 - offset, count: 1}
		if _, _, errno := unix.Syscall(unix.SYS_IOCTL, file.Fd(), fiemap, uintptr(unsafe.Pointer(&m))); errno != 0 {
			return 0, errno
		}
		if m.mapped == 0 {
			return math.MaxInt64, nil
		}
		if m.extent.flags&delayedAllocation != 0 {
			return int64(m.extent.logical), nil
		}
		offset = m.extent.logical + m.extent.length
	}
}
