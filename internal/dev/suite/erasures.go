package suite

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/dev/gtstest"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/gts"
)

// Erase returns the receipt once the data is hidden.
func (u User) Erase(request contract.ErasureRequest) receipt.Receipt {
	u.Helper()
	r, err := u.Writer().Erase(u.Context(), request)
	require.NoError(u, err)
	require.Equal(u, receipt.Hidden, r.State)
	return r
}

// Purged waits for an erasure to be purged.
func (u User) Purged(r receipt.Receipt) receipt.Receipt {
	u.Helper()
	ctx, cancel := context.WithTimeout(u.Context(), time.Minute)
	defer cancel()
	r, err := u.Reader().AwaitPurged(ctx, r, nil)
	require.NoError(u, err, "it is %s", r.State)
	return r
}

// Chain returns the entries of the user's app.
func (u User) Chain() (chain []receipt.Receipt) {
	u.Helper()
	for line := range strings.Lines(u.must(Text(u.Reader().Chain(u.Context())))) {
		r, err := receipt.Parse([]byte(line))
		require.NoError(u, err)
		chain = append(chain, r)
	}
	return chain
}

// Call makes a JSON call, and returns the answer's text.
func (u User) Call(method, endpoint, body string) (string, error) {
	return Text(u.Reader().Do(u.Context(), method, "/api/v0/"+endpoint, "application/json", strings.NewReader(body)))
}

// Eventually waits for something that happens in the background.
func Eventually(tb testing.TB, condition func() bool) {
	tb.Helper()
	for deadline := time.Now().Add(2 * time.Minute); !condition(); time.Sleep(10 * time.Millisecond) {
		require.True(tb, time.Now().Before(deadline), "it never came about")
	}
}

// Erasures checks receipts from request to purged, and who may see them.
func Erasures(t *testing.T, d *Target) {
	u, other := d.User(t, "erasures"), d.User(t, "others")
	points := "1// pulse{user=ada} 1\n=2// 2\n=3// 3\n1// steps{user=ada} 1\n1// pulse{user=bob} 1\n=2// 2\n=3// 3\n"
	u.Write(points)
	other.Write(points)
	u.Compact()
	u.Write("3// pulse{user=ada} 30\n=4// 4")

	preview, err := u.Reader().Preview(t.Context(), contract.ErasureRequest{Selector: "~.*{user=ada}"})
	require.NoError(t, err)
	require.Equal(t, []any{int64(2), int64(5), int64(1), int64(4), 2}, []any{preview.Series, preview.Points, *preview.First, *preview.Last, len(preview.Sample)})
	require.Empty(t, u.Chain(), "a dry run leaves no receipt")

	whole := u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}", Ref: "DSR-1"})
	require.Equal(t, []any{"DSR-1", int64(2), int64(5), preview.SelectorDigest}, []any{whole.Ref, whole.Series, whole.Points, whole.SelectorDigest})
	require.NotRegexp(t, "pulse|user|\"ada", string(whole.JSON()))
	require.Empty(t, u.Find("~.*{user=ada}"))
	part := u.Erase(contract.ErasureRequest{Selector: "pulse{user=bob}", Start: new(contract.Time(2)), End: new(contract.Time(2))})
	require.EqualValues(t, 1, part.Points)
	u.Write("9// pulse{user=ada} 9") // a later write is not the erasure's to take
	nothing := u.Erase(contract.ErasureRequest{Selector: "none{}"})

	for _, r := range []receipt.Receipt{u.Purged(whole), u.Purged(part), u.Purged(nothing)} {
		require.False(t, r.Requested.IsZero() || r.Hidden.Before(r.Requested) || r.Removed.Before(r.Hidden) || r.Purged.Before(r.Removed), "%+v", r)
	}
	d.Restart()
	require.Equal(t, "9// pulse{.app=erasures,user=ada} 9\n", u.Fetch("~.*{user=ada}"))
	require.Equal(t, "3// pulse{.app=erasures,user=bob} 3\n=1// 1\n", u.Fetch("~.*{user=bob}"))
	require.Equal(t, 7, strings.Count(other.Fetch("~.*{}"), "\n"))
	chain := u.Chain()
	require.Len(t, chain, 3*len(receipt.States()))
	require.NoError(t, receipt.Verify(receipt.PublicKey(d.Ring), chain, []receipt.Receipt{whole, part}))
	require.Equal(t, 3, strings.Count(u.must(u.Call(http.MethodGet, "erasures", "")), `"state":"purged"`))

	labelled := u.With(d.Token(t, "erasures", "delete", "user", "bob"))
	for _, stranger := range []User{other, labelled} {
		_, err = stranger.Call(http.MethodGet, "erasures/"+whole.ID, "")
		Refused(t, err, http.StatusNotFound, "no erasure")
		require.Equal(t, "[]\n", stranger.must(stranger.Call(http.MethodGet, "erasures", "")))
	}
	require.EqualValues(t, 1, labelled.Erase(contract.ErasureRequest{Selector: "pulse{}"}).Series)
	require.NotEmpty(t, u.Fetch("pulse{user=ada}"))
	_, err = u.With(d.Token(t, "erasures", "read,write,admin")).Call(http.MethodPost, "erasures", `{"selector":"pulse{}"}`)
	Refused(t, err, http.StatusForbidden, "delete scope")
}

// BadErasures checks that no mistake erases anything.
func BadErasures(t *testing.T, d *Target) {
	u := d.User(t, "mistakes")
	u.Write("1// c{k=v} 1")
	for body, phrase := range map[string]string{
		`{"selector":"c{}","stort":5}`: `unknown field "stort"`, `{"selector":"c{}","dry_run":true}`: "unknown field", `{"selector":"c{}","end":""}`: "want microseconds",
		`{"selector":"c{}","start":1.5}`: "want microseconds", `{"selector":"c{}","start":5,"end":4}`: "after 'end'", `{"selector":"c{}"}{"start":5}`: "more follows",
		`{}`: "'selector' is missing", `{"selector":"c{} d{}"}`: "one pair of braces", `{"selector":"c{x=}","block":true}`: "a block cannot", `selector=c{}`: "not the JSON",
		`{"selector":"~.*{}"}`: "matches everything", `{"selector":"~.+{k~.*,x=}"}`: "matches everything", `{"selector":"~.*{.app=mistakes}"}`: "matches everything",
	} {
		_, err := u.Call(http.MethodPost, "erasures", body)
		Refused(t, err, http.StatusBadRequest, phrase)
	}
	_, err := u.Call(http.MethodPost, "erasures?start=5&end=6", `{"selector":"c{}"}`)
	Refused(t, err, http.StatusBadRequest, "no parameters")
	require.NotEmpty(t, u.Fetch("c{}"))
	require.Empty(t, u.Chain())
	require.EqualValues(t, 1, u.Erase(contract.ErasureRequest{Selector: "~.*{}", All: true}).Series)
}

// Blocks checks that a block drops what matches and nothing else, until it is lifted.
func Blocks(t *testing.T, d *Target) {
	u, other := d.User(t, "blocks"), d.User(t, "unblocked")
	u.Write("1// gps{user=ada} 1\n1// gps{user=bob} 1\n1// tag{serial=7}{owner=eve} 1")
	byLabel := u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}", Block: true})
	u.Erase(contract.ErasureRequest{Selector: "~.*{owner=eve}", Block: true, Attributes: true})
	u.Erase(contract.ErasureRequest{Selector: "~g.s{user~b.b}", End: new(contract.Time(5)), Block: true})
	const request = "2// gps{user=ada}{a=b} 2\n2// new{user=ada} 2\n2// tag{serial=7}{owner=eve} 2\n5// gps{user=bob} 5\n=6// 6\n5// gas{user=bob} 5\n2// gps{user=cyd} 2\n"
	for restarted := range 2 {
		dropped := growth(t, d.Servers, "weft_ingress_blocked_points_total", func() {
			for range 6 {
				u.Write(request)
			}
		})
		require.InDelta(t, 6*5, dropped, 0)
		require.Equal(t, "6// gps{.app=blocks,user=bob} 6\n", u.Fetch("~.*{user=bob}"))
		require.Equal(t, 2, strings.Count(u.Find("~.*{}"), "\n"), "a blocked series must not be listed")
		if restarted == 0 {
			d.Restart()
		}
	}
	other.Write(request)
	require.Equal(t, 7, strings.Count(other.Fetch("~.*{}"), "\n"))
	require.Empty(t, d.FilesHolding(t, "user=ada", "owner=eve"))

	var blocks []contract.Block
	require.NoError(t, json.Unmarshal([]byte(u.must(u.Call(http.MethodGet, "blocks", ""))), &blocks))
	require.Len(t, blocks, 3)
	_, err := other.Call(http.MethodDelete, "blocks/"+byLabel.ID, "")
	Refused(t, err, http.StatusNotFound, "no block")
	require.Contains(t, u.must(u.Call(http.MethodDelete, "blocks/"+byLabel.ID, "")), "~.*{user=ada}")
	u.Write(request)
	u.Purged(byLabel)
	require.Equal(t, 2, strings.Count(u.Fetch("~.*{user=ada}"), "\n"))
	require.Empty(t, u.Find("tag{}"))
}

// Subject is 20 MB of one subject's random bytes, half in the table and half only in the log, beside a neighbour's.
type Subject struct {
	User
	// Markers are values of the subject, from each half, and Neighbour is one that must stay.
	Markers   []string
	Neighbour string
}

// SubjectBytes is the size of a Subject's values.
const SubjectBytes = 20_000_000

// WriteSubject writes a Subject to a deployment whose Stores are lazy.
func WriteSubject(t *testing.T, d *Target) *Subject {
	s, r := &Subject{User: d.User(t, "subject")}, gtstest.Rand(1)
	value := func() string { return string(gtstest.Bytes(r, 1000)) }
	s.Neighbour = value()
	s.Write(fmt.Sprintf("1// c0{user=neighbour} hex:%x", s.Neighbour))
	for half := range 2 {
		var lines strings.Builder
		for i := range SubjectBytes / 2 / 1000 {
			v := value()
			if fmt.Fprintf(&lines, "%d// c%d{user=subject} hex:%x\n", half*1e6+i, i%40, v); i%5000 == 7 {
				s.Markers = append(s.Markers, v[500:532])
			}
		}
		if s.Write(lines.String()); half == 0 {
			s.Compact()
		}
	}
	require.EqualValues(t, 1, strings.Count(s.Fetch("c7{user=subject}", "count", "1"), "\n"))
	require.GreaterOrEqual(t, Metric(t, d.Servers, "weft_store_head_bytes"), float64(SubjectBytes/2))
	return s
}

// CheckNeighbour requires the subject to be gone and the neighbour to be whole.
func (s *Subject) CheckNeighbour() {
	want := (&gts.Point{Time: 1, Value: gts.Binary([]byte(s.Neighbour))}).AppendLine(nil, []byte("c0{.app=subject,user=neighbour}"))
	require.Equal(s, string(want), s.Fetch("~.*{}"))
}

// DirSize returns the size of the files under dir.
func DirSize(tb testing.TB, dir string) (size int64) {
	require.NoError(tb, filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			if info, err := entry.Info(); err == nil { // it may just have gone
				size += info.Size()
			}
		}
		return err
	}))
	return size
}
