// Package split cuts a read into parts of about equal work, and seals each so that any Egress can serve it.
package split

import (
	"encoding/base64"
	"encoding/binary"
	"time"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/keys"
)

const (
	format = 1
	// fixedBytes is the format, the flag Partial, the expiry, the span and the token's length.
	fixedBytes = 2 + 3*8 + 4
)

// Part is some series, in row order, and the times to read of them.
type Part struct {
	IDs  []keys.ID
	Span gts.Span
	// Partial says that other parts hold the rest of its one series.
	Partial bool
}

// Split is a part with the right to read it.
type Split struct {
	Part
	// Token is checked at each read, so a split ends when its token is revoked.
	Token   string
	Expires time.Time
}

// AppendSealed appends the split as text that can be neither read nor altered without the key ring.
func (s *Split) AppendSealed(dst []byte, ring *keys.Ring) []byte {
	return base64.RawURLEncoding.AppendEncode(dst, ring.Seal(nil, keys.ForSplit, s.encode(), nil))
}

func (s *Split) encode() []byte {
	plain := []byte{format, 0}
	if s.Partial {
		plain[1] = 1
	}
	for _, n := range []int64{s.Expires.UnixMicro(), s.Span.First, s.Span.Last} {
		plain = binary.BigEndian.AppendUint64(plain, uint64(n))
	}
	plain = binary.BigEndian.AppendUint32(plain, uint32(len(s.Token)))
	plain = append(plain, s.Token...)
	return keys.AppendIDs(plain, s.IDs)
}

// Open is the inverse of AppendSealed, for a split that has not expired by now.
func Open(ring *keys.Ring, text []byte, now time.Time) (*Split, error) {
	plain, err := unseal(ring, text)
	if err != nil {
		return nil, fault.Forbidden.Errorf("the split is altered, or was not made by this deployment's /api/v0/splits")
	}
	s, ok := decode(plain)
	if !ok {
		return nil, fault.Invalid.Errorf("the split was made by another release; ask for new ones")
	}
	if !now.Before(s.Expires) {
		return nil, fault.Forbidden.Errorf("the split expired at %s; ask for new ones", s.Expires.UTC().Format(time.RFC3339))
	}
	return s, nil
}

func unseal(ring *keys.Ring, text []byte) ([]byte, error) {
	sealed, err := base64.RawURLEncoding.Strict().AppendDecode(nil, text)
	if err != nil {
		return nil, err
	}
	return ring.Open(nil, keys.ForSplit, sealed, nil)
}

func decode(plain []byte) (*Split, bool) {
	if len(plain) < fixedBytes || plain[0] != format || plain[1] > 1 {
		return nil, false
	}
	number := func(i int) int64 { return int64(binary.BigEndian.Uint64(plain[2+8*i:])) }
	length := binary.BigEndian.Uint32(plain[fixedBytes-4:])
	rest := plain[fixedBytes:]
	if uint64(length) >= uint64(len(rest)) {
		return nil, false
	}
	ids, err := keys.ParseIDs(rest[length:])
	if err != nil {
		return nil, false
	}
	part := Part{IDs: ids, Span: gts.Span{First: number(1), Last: number(2)}, Partial: plain[1] == 1}
	return &Split{Part: part, Token: string(rest[:length]), Expires: time.UnixMicro(number(0))}, true
}
