package encoder

import (
	"math/bits"

	"github.com/klauspost/compress/fse"
)

// In format 1 a residual is split into a symbol, which is entropy-coded, and extra bits, which are not.
// Zigzagged values below 16 are their own symbol. A larger one's symbol gives its length and the
// two bits after the leading one; the rest are extra.
const (
	directSymbols = 16
	// fewestSymbols is about where a frequency table starts to pay for itself.
	fewestSymbols = 16
)

// appendEntropy appends the symbols and the extra bits, or reports that the symbols do not compress.
func (c *format1) appendEntropy(dst []byte, residuals []int64) ([]byte, bool) {
	if len(residuals) < fewestSymbols {
		return nil, false
	}
	c.symbols = c.symbols[:0]
	extra := bitWriter{bytes: c.extra[:0]}
	for _, v := range residuals {
		u := zigzag(v)
		if u < directSymbols {
			c.symbols = append(c.symbols, byte(u))
			continue
		}
		n := uint(bits.Len64(u)) - 3
		c.symbols = append(c.symbols, byte(directSymbols+(n-2)*4+uint(u>>n&3)))
		extra.write(u&(1<<n-1), n)
	}
	c.extra = extra.finish()
	c.entropy.Out = c.entropy.Out[:0]
	c.entropy.TableLog, c.entropy.MaxSymbolValue = 0, 0
	coded, err := fse.Compress(c.symbols, &c.entropy)
	if err != nil {
		return nil, false
	}
	return AppendField(AppendField(dst, coded), c.extra), true
}

// readEntropy reads residuals. If the mask summing is all ones it gives their running sums instead, which start from sum.
func (c *format1) readEntropy(in *Cursor, residuals []int64, factor, centre, sum, summing int64) {
	coded := in.Field()
	extra := bitReader{bytes: padded(c.extra, in.Field())}
	c.extra = extra.bytes
	c.entropy.DecompressLimit = 2 * MaxCellPoints
	symbols, err := fse.Decompress(coded, &c.entropy)
	if err != nil || len(symbols) != len(residuals) {
		in.Fail("bad entropy-coded symbols")
		return
	}
	var direct [directSymbols]int64
	for symbol := range direct {
		direct[symbol] = unzigzag(uint64(symbol))*factor + centre
	}
	for i, symbol := range symbols {
		if symbol < directSymbols {
			sum = sum&summing + direct[symbol]
			residuals[i] = sum
			continue
		}
		n := uint(symbol-directSymbols)/4 + 2
		low := extra.read(n)
		if extra.overrun() {
			in.Fail("extra bits are missing")
			return
		}
		sum = sum&summing + unzigzag((4|uint64(symbol)&3)<<n|low)*factor + centre
		residuals[i] = sum
	}
}
