package disk

import "github.com/cockroachdb/pebble/v2/vfs"

// Compaction is the category under which Pebble creates the files of a compaction.
const Compaction vfs.DiskWriteCategory = "pebble-compaction"

// keptFromCompactions is the pieces that a compaction leaves, so that one which does not fit cannot stop the log.
const keptFromCompactions = 2

// FS returns the file system for the log and the table. A call on it fails for lack of space only once the reserve is spent.
func (d *Disk) FS() vfs.FS { return spendingFS{FS: d.parts.FS, disk: d} }

// withSpace repeats do, for as long as it finds no space and the reserve has more than keep pieces.
func (d *Disk) withSpace(keep int, do func() error) error {
	for {
		err := do()
		if !IsNoSpace(err) || !d.spend(keep) {
			return err
		}
	}
}

type spendingFS struct {
	vfs.FS
	disk *Disk
}

func (s spendingFS) Create(name string, category vfs.DiskWriteCategory) (vfs.File, error) {
	created := spendingFile{disk: s.disk}
	if category == Compaction {
		created.keep = keptFromCompactions
	}
	err := s.disk.withSpace(created.keep, func() (err error) {
		created.File, err = s.FS.Create(name, category)
		return err
	})
	if err != nil {
		return nil, err
	}
	return created, nil
}

func (s spendingFS) Rename(from, to string) error {
	return s.disk.withSpace(0, func() error { return s.FS.Rename(from, to) })
}

func (s spendingFS) Unwrap() vfs.FS { return s.FS }

type spendingFile struct {
	vfs.File
	disk *Disk
	keep int
}

func (f spendingFile) Write(b []byte) (written int, err error) {
	err = f.disk.withSpace(f.keep, func() error {
		n, err := f.File.Write(b[written:])
		written += n
		return err
	})
	total := f.disk.written.Add(int64(written))
	if total%pieceBytes < int64(written) {
		f.disk.lookSoon()
	}
	return written, err
}

func (f spendingFile) Sync() error     { return f.afterSync(f.File.Sync()) }
func (f spendingFile) SyncData() error { return f.afterSync(f.File.SyncData()) }

// afterSync makes space for the next write, on a file system that tells of its lack only at a sync.
// A failed sync is not repeated, as nobody knows what it left.
func (f spendingFile) afterSync(err error) error {
	if IsNoSpace(err) {
		f.disk.spend(f.keep)
	}
	return err
}
