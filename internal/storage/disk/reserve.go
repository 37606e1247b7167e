package disk

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"runtime"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

const (
	// pieceBytes is the size of one file of the reserve. It is spent piece by piece, so that another program
	// which keeps filling the disk does not get it all at once.
	pieceBytes = 4 << 20
	// leastReserve is enough to start, and to record deletes and erasures.
	leastReserve = 16 << 20
	// A compaction needs space for its output before it frees its input. It may take in all of a table that is smaller than
	// smallData, and of a larger one a part that grows with the size of the files.
	smallData   = 256 << 20
	dataShare   = 20
	mostReserve = 2 << 30
	// plenty is the free space, beyond twice the whole reserve, at which only leastReserve is held.
	plenty = 1 << 30
)

// wholeReserve returns the bytes that a server with that much data needs to get out of a full disk.
func wholeReserve(u Use) int64 {
	data := u.Log + u.Table
	needed := leastReserve + min(data, smallData+data/dataShare)
	return min(needed, mostReserve, u.Total/3*2)
}

// reserveFor returns the pieces to hold. Without figures from the file system that is none.
func reserveFor(u Use) int {
	bytes := wholeReserve(u)
	if u.Free+u.Reserve > 2*bytes+plenty {
		bytes = leastReserve
	}
	return int(bytes / pieceBytes)
}

// Room returns the free bytes that the reserve will not claim.
func (u Use) Room() int64 { return max(0, u.Free+u.Reserve-wholeReserve(u)) }

// reserve is files that are numbered from 0. It is for one goroutine at a time.
type reserve struct {
	fs     vfs.FS
	dir    string
	pieces int
}

func (r *reserve) path(piece int) string { return r.fs.PathJoin(r.dir, fmt.Sprintf("%04d", piece)) }

func (r *reserve) bytes() int64 { return int64(r.pieces) * pieceBytes }

// space returns the size of the file system and what is free of it, or zeros if it does not tell.
func (r *reserve) space() (total, free int64) {
	usage, err := r.fs.GetDiskUsage(r.fs.PathDir(r.dir))
	if err != nil {
		return 0, 0
	}
	return int64(usage.TotalBytes), int64(usage.AvailBytes)
}

// adopt counts the pieces that are there. It allocates each again, since a copy of one may take no space.
func (r *reserve) adopt() {
	for {
		if _, err := r.fs.Stat(r.path(r.pieces)); err != nil {
			return
		}
		if r.grow() != nil {
			return
		}
	}
}

// resize adds or removes pieces. It leaves a piece's worth free, for the writes that are under way.
func (r *reserve) resize(pieces int) error {
	for r.pieces > pieces {
		if err := r.shrink(); err != nil {
			return err
		}
	}
	for r.pieces < pieces {
		if _, free := r.space(); free < 2*pieceBytes {
			return syscall.ENOSPC
		}
		if err := r.grow(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reserve) shrink() error {
	err := r.fs.Remove(r.path(r.pieces - 1))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	r.pieces--
	return nil
}

func (r *reserve) grow() error {
	if err := r.fs.MkdirAll(r.dir, 0o700); err != nil {
		return err
	}
	path := r.path(r.pieces)
	file, err := r.fs.OpenReadWrite(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	if err := errors.Join(allocate(file), file.Close()); err != nil {
		return errors.Join(err, r.fs.Remove(path))
	}
	r.pieces++
	return nil
}

// allocate has a file take a piece's space, unless it does already.
func allocate(file vfs.File) error {
	if runtime.GOOS == "linux" { // elsewhere Preallocate does nothing
		if err := file.Preallocate(0, pieceBytes); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	info, err := file.Stat()
	if err != nil || info.Size() >= pieceBytes {
		return err
	}
	noise := make([]byte, pieceBytes) // which no file system compresses
	_, _ = rand.Read(noise)           // never fails
	_, err = file.Write(noise)
	return err
}

// probe returns nil if there is space beside the reserve. It also writes a file, since quotas and inodes run out unseen.
func (r *reserve) probe() error {
	if total, free := r.space(); total > 0 && free < pieceBytes {
		return syscall.ENOSPC
	}
	path := r.dir + ".probe"
	file, err := r.fs.Create(path, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = file.Write([]byte{0})
	return errors.Join(err, file.Close(), r.fs.Remove(path))
}
