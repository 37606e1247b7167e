package table

import (
	"context"
	"slices"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/keys"
)

// encryptedValue is the first byte of an encrypted value of Values. A cell in clear starts with its format, which is lower.
const encryptedValue = 0x80

// WithEncryption returns a table that decrypts the values it scans and, if encrypt, encrypts those put in Values.
func WithEncryption(t Table, ring *keys.Ring, encrypt bool) Table { return encrypted{t, ring, encrypt} }

type encrypted struct {
	Table
	ring    *keys.Ring
	encrypt bool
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
		return nil, fault.Corrupt.Errorf("row %x, qualifier %x: %w", c.Row, c.Qualifier, err)
	}
	return value, nil
}

// HoldsAnnotations reports whether a row of Values is a companion's. Those are always encrypted.
func HoldsAnnotations(row []byte) bool {
	id, _, _ := keys.ParseRow(row)
	return id.IsCompanion()
}

func (e encrypted) Put(ctx context.Context, family Family, cells []Cell) error {
	wanted := func(c Cell) bool {
		return len(c.Value) > 0 && Sealed(c.Value) == nil && (e.encrypt || HoldsAnnotations(c.Row))
	}
	if family == Values && slices.ContainsFunc(cells, wanted) {
		cells = slices.Clone(cells)
		for i := range cells {
			if wanted(cells[i]) {
				cells[i].Value = Encrypt(e.ring, &cells[i])
			}
		}
	}
	return e.Table.Put(ctx, family, cells)
}

func (e encrypted) Scan(ctx context.Context, s Scan) Scanner {
	if s.Family != Values || s.KeysOnly || s.AsStored {
		return e.Table.Scan(ctx, s)
	}
	return decrypting{e.Table.Scan(ctx, s), e.ring}
}

type decrypting struct {
	Scanner
	ring *keys.Ring
}

func (d decrypting) Next() (Cell, error) {
	c, err := d.Scanner.Next()
	if err == nil {
		c.Value, err = Decrypt(d.ring, &c)
	}
	return c, err
}
