package disk

import (
	"log/slog"
	"syscall"
	"testing"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/disk/disktest"
)

const mib = 1 << 20

func open(t *testing.T, fs vfs.FS) *Disk {
	require.NoError(t, fs.MkdirAll("table", 0o700))
	d := New(Parts{FS: fs, LogDir: "log", TableDir: "table", ReserveDir: "reserve", Logger: slog.New(slog.DiscardHandler)})
	d.Open()
	return d
}

func write(t *testing.T, d *Disk, name string, category vfs.DiskWriteCategory, size int) error {
	file, err := d.FS().Create(name, category)
	require.NoError(t, err)
	defer file.Close()
	_, err = file.Write(make([]byte, size))
	return err
}

func TestTheReserveGrowsWithTheDataOnceSpaceIsShort(t *testing.T) {
	for _, c := range []struct {
		use  Use
		want int64
	}{
		{Use{Table: 100 * mib}, 0},
		{Use{Total: 1 << 40, Free: 1 << 39, Table: 1 << 38}, 16 * mib},
		{Use{Total: 1 << 40, Free: 4 << 30, Table: 1 << 38}, 2 << 30},
		{Use{Total: 1 << 40, Free: 1 << 30, Table: 9 << 30, Log: 1 << 30}, (16 + 256 + 512) * mib},
		{Use{Total: 1 << 30, Free: 500 * mib, Table: 60 * mib, Log: 40 * mib}, 116 * mib},
		{Use{Total: 12 * mib, Free: 12 * mib}, 8 * mib},
	} {
		require.Equal(t, c.want, int64(reserveFor(c.use))*pieceBytes, "%+v", c.use)
	}
}

func TestItsOwnDataFillsTheDiskWithTheReserveWhole(t *testing.T) {
	d := open(t, disktest.New(64*mib))
	require.NoError(t, write(t, d, "table/a", "", 16*mib))
	d.look()
	require.NoError(t, d.Room())
	require.Equal(t, Use{Table: 16 * mib, Reserve: 32 * mib, Total: 64 * mib, Free: 16 * mib}, d.Use())

	require.NoError(t, write(t, d, "table/b", "", 10*mib))
	d.look()
	require.ErrorIs(t, d.Room(), fault.Unavailable)
	require.NoError(t, write(t, d, "table/c", Compaction, 26*mib), "all of the table can be written anew")

	require.NoError(t, d.FS().Remove("table/b"))
	require.NoError(t, d.FS().Remove("table/c"))
	d.look()
	require.Empty(t, d.Problems())
}

func TestAnotherProgramGetsNoMoreThanWhatIsSpent(t *testing.T) {
	fs := disktest.New(2 << 30)
	open(t, fs)
	fs.Fill()
	d := open(t, fs) // as after a restart
	require.NoError(t, write(t, d, "table/a", "", 1))
	require.Len(t, d.Problems(), 1)
	require.NoError(t, d.RoomToRewrite())
	fs.Fill()

	require.ErrorIs(t, write(t, d, "table/b", Compaction, 5*mib), syscall.ENOSPC)
	require.ErrorIs(t, d.RoomToRewrite(), fault.Unavailable)
	require.NoError(t, write(t, d, "table/c", "", 8*mib), "the compaction has left that much")
	require.ErrorIs(t, write(t, d, "table/d", "", 1), syscall.ENOSPC)
	d.look()
	require.Error(t, d.Room())

	fs.Free()
	d.look()
	require.NoError(t, d.Room())
	require.EqualValues(t, leastReserve, d.Use().Reserve)
}
