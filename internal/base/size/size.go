// Package size is a flag value for a number of bytes, written like 64MiB.
package size

import (
	"errors"
	"math"
	"strings"

	"github.com/dustin/go-humanize"
)

// Bytes implements pflag.Value.
type Bytes int64

// The units.
const (
	KiB Bytes = 1 << (10 * (iota + 1))
	MiB
	GiB
)

func (b Bytes) String() string {
	return strings.NewReplacer(".0 ", "", " ", "").Replace(humanize.IBytes(uint64(b)))
}

// Set reads a size.
func (b *Bytes) Set(text string) error {
	n, err := humanize.ParseBytes(text)
	if err != nil || n > math.MaxInt64 {
		return errors.New("want a size such as 64MiB")
	}
	*b = Bytes(n)
	return nil
}

// Type names the value in help texts.
func (*Bytes) Type() string { return "size" }
