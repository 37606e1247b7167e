// Package disktest is a small disk in memory, which fills up as a real one does.
package disktest

import (
	"sync"
	"syscall"

	"github.com/cockroachdb/pebble/v2/vfs"
)

// Small is a file system of a fixed size. It is safe for concurrent use.
type Small struct {
	vfs.FS
	size int64

	mu sync.Mutex // guards the fields below it
	// taken holds the bytes of each file, and foreign those of other programs.
	taken   map[string]*int64
	foreign int64
}

// New returns an empty one.
func New(size int64) *Small { return &Small{FS: vfs.NewMem(), size: size, taken: map[string]*int64{}} }

// Fill has another program take all that is free.
func (s *Small) Fill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.foreign += s.free()
}

// Free gives back what Fill took.
func (s *Small) Free() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.foreign = 0
}

// free needs s.mu to be held.
func (s *Small) free() int64 {
	free := s.size - s.foreign
	for _, bytes := range s.taken {
		free -= *bytes
	}
	return free
}

// GetDiskUsage implements vfs.FS.
func (s *Small) GetDiskUsage(string) (vfs.DiskUsage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	free := s.free()
	return vfs.DiskUsage{AvailBytes: uint64(free), TotalBytes: uint64(s.size), UsedBytes: uint64(s.size - free)}, nil
}

// Create implements vfs.FS.
func (s *Small) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	created, err := s.FS.Create(name, category)
	if err != nil {
		return nil, err
	}
	s.taken[name] = new(int64)
	return file{File: created, fs: s, taken: s.taken[name]}, nil
}

// OpenReadWrite implements vfs.FS.
func (s *Small) OpenReadWrite(name string, category vfs.DiskWriteCategory, options ...vfs.OpenOption) (vfs.File, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	opened, err := s.FS.OpenReadWrite(name, category, options...)
	if err != nil {
		return nil, err
	}
	if s.taken[name] == nil {
		s.taken[name] = new(int64)
	}
	return file{File: opened, fs: s, taken: s.taken[name]}, nil
}

// Remove implements vfs.FS.
func (s *Small) Remove(name string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.taken, name)
	return s.FS.Remove(name)
}

// Rename implements vfs.FS.
func (s *Small) Rename(from, to string) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := s.FS.Rename(from, to); err != nil {
		return err
	}
	s.taken[to] = s.taken[from]
	delete(s.taken, from)
	return nil
}

type file struct {
	vfs.File
	fs    *Small
	taken *int64
}

// Write writes as much as fits.
func (f file) Write(b []byte) (int, error) {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	fits := min(int64(len(b)), f.fs.free())
	n, err := f.File.Write(b[:fits])
	*f.taken += int64(n)
	if err == nil && n < len(b) {
		err = syscall.ENOSPC
	}
	return n, err
}

func (f file) Preallocate(offset, length int64) error {
	f.fs.mu.Lock()
	defer f.fs.mu.Unlock()
	more := max(0, offset+length-*f.taken)
	if more > f.fs.free() {
		return syscall.ENOSPC
	}
	*f.taken += more
	return nil
}
