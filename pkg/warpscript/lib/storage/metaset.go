package storage

import (
	"encoding/base64"
	"encoding/json"
	"math"
	"time"

	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/pkg/warpscript"
)

// metaSet is leave to read some series. It carries the token that made it, and so ends when that does.
type metaSet struct {
	Token                            string
	Series                           []warpscript.Metadata
	NotBefore, NotAfter, MaxDuration *int64
	Expires                          int64
}

func sealerOf(s *warpscript.Stack) warpscript.Sealer {
	sealer, ok := storageOf(s).(warpscript.Sealer)
	if !ok {
		s.Failf("needs a storage that has a key")
	}
	return sealer
}

func makeMetaSet(s *warpscript.Stack) {
	const what = "[ token class labels notbefore notafter maxduration ttl ]"
	items := s.List(what).Items
	if len(items) != 7 {
		s.Failf("expects %s, and got a list of %d", what, len(items))
	}
	bound := func(i int) *int64 {
		if double, ok := items[i].(float64); ok && math.IsNaN(double) {
			return nil
		}
		return new(warpscript.As[int64](s, items[i], "each bound to be a LONG or NaN"))
	}
	p := named(s, items[:3], "token", "class", "labels")
	set := metaSet{Token: p.text("token"), NotBefore: bound(3), NotAfter: bound(4), MaxDuration: bound(5)}
	set.Expires, _ = gts.AddTime(time.Now().UnixMicro(), warpscript.As[int64](s, items[6], "a time to live (LONG)"))
	if set.Series = p.find().names(); len(set.Series) == 0 {
		s.Failf("finds no series that matches")
	}
	plain, err := json.Marshal(set)
	s.Must(err)
	s.Push(base64.RawURLEncoding.EncodeToString(sealerOf(s).Seal("metaset", plain)))
}

func openMetaSet(s *warpscript.Stack, text string) *metaSet {
	set := new(metaSet)
	data, err := base64.RawURLEncoding.DecodeString(text)
	if err == nil {
		data, err = sealerOf(s).Open("metaset", data)
	}
	if err != nil || json.Unmarshal(data, set) != nil {
		s.Failf("expects 'metaset' to be what METASET gave here")
	} else if set.Expires < time.Now().UnixMicro() {
		s.Failf("is given a 'metaset' that has expired")
	}
	return set
}

// narrow keeps a fetch within the set's bounds. A range that ends outside them is moved, and keeps its timespan.
func (set *metaSet) narrow(s *warpscript.Stack, o *sample.Options, timespan *int64) {
	if o.Pre > 0 || o.Post > 0 {
		s.Failf("cannot take a boundary with 'metaset'")
	}
	if most := set.MaxDuration; most != nil {
		if set.NotBefore == nil && set.NotAfter == nil {
			o.Span.Last = time.Now().UnixMicro()
		}
		if *most >= 0 && (timespan == nil || *timespan > *most) {
			timespan = most
		} else if *most < 0 {
			if o.Count = -max(-o.Count, *most); o.Skip > 0 || o.Step > 1 || o.Timestep > 1 || o.Sample < 1 {
				s.Failf("cannot pass over points with a 'metaset' that allows only the newest")
			}
		}
	}
	allowed := gts.AllTime()
	if set.NotBefore != nil {
		allowed.First = *set.NotBefore
	}
	if set.NotAfter != nil {
		allowed.Last = *set.NotAfter
	}
	if o.Span.Last = min(max(o.Span.Last, allowed.First), allowed.Last); timespan != nil {
		s.Must(o.SetRange(nil, new(o.Span.Last), timespan, false))
	}
	o.Span = o.Span.Intersect(allowed)
}
