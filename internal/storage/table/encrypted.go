package table

import (
	"context"
	"errors"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/keys"
)

// encryptedValue is the first byte of an encrypted value of Values. A cell in clear starts with its format, which is lower.
const encryptedValue = 0x80

// ErrUndecrypted is the error of a value that cannot be decrypted. A Scanner gives the cell's key with it, and can go on.
var ErrUndecrypted = errors.New("cannot be decrypted")

// SealedRows is rows of Meta whose cells are each empty, or a message that is sealed for a purpose with the row and the qualifier as its context.
type SealedRows struct {
	Purpose keys.Purpose
	// Ranges is sorted.
	Ranges []Range
}

// WithEncryption returns a table that decrypts the values that it scans, and encrypts those put in the chosen rows of Values.
func WithEncryption(t Table, ring *keys.Ring, chosen func(row []byte) bool) Table {
	return encrypted{Table: t, ring: ring, chosen: chosen}
}

type encrypted struct {
	Table
	ring   *keys.Ring
	chosen func(row []byte) bool
}

// Sealed returns the sealed message in a value of Values, or nil if it is in clear.
func Sealed(value []byte) []byte {
	if len(value) == 0 || value[0] != encryptedValue {
		return nil
	}
	return value[1:]
}

// Encrypt returns c's value, which is in clear, encrypted.
func Encrypt(ring *keys.Ring, c *Cell) []byte {
	return ring.Seal([]byte{encryptedValue}, keys.ForValues, c.Value, slices.Concat(c.Row, c.Qualifier))
}

// Decrypt returns c's value in clear.
func Decrypt(ring *keys.Ring, c *Cell) ([]byte, error) {
	sealed := Sealed(c.Value)
	if sealed == nil {
		return c.Value, nil
	}
	value, err := ring.Open(nil, keys.ForValues, sealed, slices.Concat(c.Row, c.Qualifier))
	if err != nil {
		return nil, fault.Corrupt.Errorf("row %x, qualifier %x: %w: %w", c.Row, c.Qualifier, ErrUndecrypted, err)
	}
	return value, nil
}

// mustEncrypt reports whether a cell is in clear and should not be.
func (e encrypted) mustEncrypt(c Cell) bool {
	return len(c.Value) > 0 && Sealed(c.Value) == nil && e.chosen(c.Row)
}

func (e encrypted) Put(ctx context.Context, family Family, cells []Cell) error {
	if family == Values && slices.ContainsFunc(cells, e.mustEncrypt) {
		cells = slices.Clone(cells)
		for i := range cells {
			if e.mustEncrypt(cells[i]) {
				cells[i].Value = Encrypt(e.ring, &cells[i])
			}
		}
	}
	return e.Table.Put(ctx, family, cells)
}

func (e encrypted) Scan(ctx context.Context, s Scan) Scanner {
	scanner := e.Table.Scan(ctx, s)
	if s.Family != Values || s.KeysOnly || s.AsStored {
		return scanner
	}
	return decrypting{Scanner: scanner, ring: e.ring}
}

type decrypting struct {
	Scanner
	ring *keys.Ring
}

func (d decrypting) Next() (Cell, error) {
	c, err := d.Scanner.Next()
	if err != nil {
		return c, err
	}
	c.Value, err = Decrypt(d.ring, &c)
	return c, err
}
