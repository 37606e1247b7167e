package server_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/s2"
	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/lifecycle/admin"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/frames"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/client"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
	"github.com/weftdb/weft/server"
)

// keyHolder searches what a deployment keeps, as someone who has its key ring.
type keyHolder struct {
	t     *testing.T
	d     *deploy.Deployment
	name  []byte
	found []string
	// lastRewritten is the offset of the last control record that the table has in another form.
	lastRewritten int64
}

// look notes a place if it holds the name, as it is or compressed.
func (k *keyHolder) look(place string, plain []byte) {
	unpacked, _ := s2.Decode(nil, plain) // most is not compressed
	if bytes.Contains(plain, k.name) || bytes.Contains(unpacked, k.name) {
		k.found = append(k.found, place)
	}
}

func (k *keyHolder) lookAtControl(place string, plain []byte) {
	var c proto.Control
	require.NoError(k.t, proto.Unmarshal(plain, &c))
	if c.Block != nil {
		place = "block"
	}
	k.look(place, plain)
}

func (k *keyHolder) lookAtRecord(r log.Record) error {
	opened, err := record.Open(k.d.Ring, r)
	if r.Topic == log.Control {
		k.lookAtControl("control", opened.Payload)
	} else {
		k.look(r.Topic.String(), opened.Payload)
	}
	return err
}

func (k *keyHolder) searchLog() {
	ctx := k.t.Context()
	starts, err := k.d.Log.Starts(ctx)
	require.NoError(k.t, err)
	ends, err := k.d.Log.Ends(ctx)
	require.NoError(k.t, err)
	for topic := range log.Presence {
		for partition, end := range ends[topic] {
			for offset := starts[topic][partition]; offset < end; offset++ {
				err := log.Replay(ctx, k.d.Log, topic, int32(partition), offset, offset+1, k.lookAtRecord)
				if !errors.Is(err, log.ErrOutOfRange) { // as when it is trimmed meanwhile
					require.NoError(k.t, err)
				}
			}
		}
	}
}

// searchTable returns the kinds of sealed cell that it has opened.
func (k *keyHolder) searchTable() (opened []keys.Purpose) {
	scan := table.Scan{Family: table.Meta, Ranges: []table.Range{{Start: []byte{0}, Stop: []byte{0xff}}}}
	require.NoError(k.t, table.Each(k.t.Context(), k.d.Table, scan, func(c table.Cell) error {
		if bytes.HasPrefix(c.Row, []byte("cc")) {
			rewritten := proto.RewrittenControl{Sealed: c.Value}
			if c.Value[0] == 0xff {
				k.lastRewritten = int64(binary.BigEndian.Uint64(c.Row[2:]))
				require.NoError(k.t, proto.Unmarshal(c.Value[1:], &rewritten))
			}
			return k.lookAtRecord(log.Record{Topic: log.Control, Value: rewritten.Sealed})
		}
		k.look(fmt.Sprintf("row %x", c.Row), c.Value)
		for _, purpose := range []keys.Purpose{keys.ForSeries, keys.ForTokenList, keys.ForHold, keys.ForTrail} {
			if plain, err := k.d.Ring.Open(nil, purpose, c.Value, slices.Concat(c.Row, c.Qualifier)); err == nil {
				k.look(string(purpose), plain)
				opened = append(opened, purpose)
			}
		}
		return nil
	}))
	return opened
}

func (k *keyHolder) searchLedger(file []byte) {
	const headerBytes, controlFrame = 40, 2
	in := bytes.NewReader(file[headerBytes:])
	stream := frames.Stream{Ring: k.d.Ring, Purpose: keys.ForBackup, ID: file[:headerBytes]}
	for in.Len() > 0 {
		kind, payload, err := stream.Read(in)
		require.NoError(k.t, err)
		plain, err := s2.Decode(nil, payload)
		require.NoError(k.t, err)
		if kind == controlFrame {
			k.lookAtControl("ledger", plain)
		}
	}
}

func (k *keyHolder) places() []string {
	slices.Sort(k.found)
	return slices.Compact(k.found)
}

func TestAnErasedPersonIsNamedNowhereButInABlock(t *testing.T) {
	t.Parallel()
	const person = "lovelace-1815"
	ledgerFile := filepath.Join(t.TempDir(), "weft.ledger")
	l := suite.NewLocal(t, "--ledger-file", ledgerFile)
	var deployment *deploy.Deployment
	l.Prepare = func(s *server.Server) { s.Wrap = func(d *deploy.Deployment) { deployment = d } }
	require.NoError(t, l.Start())
	u := l.User(t, "app")
	holder := func() *keyHolder { return &keyHolder{t: t, d: deployment, name: []byte(person)} }

	theirs, selector := map[string]string{"user": person}, "~.*{user="+person+"}"
	made, err := u.Reader().CreateToken(t.Context(), client.NewTokenRequest{Scopes: []string{"read", "write"}, Labels: theirs})
	require.NoError(t, err)
	u.With(made.Token).Write("1// pulse{} 1")
	u.With(made.Token).Fetch("pulse{}")
	u.Find(selector, "format", "count")
	const device = "a device's own string"
	adoption := admin.AdoptRequest{Token: device, App: "app", Scopes: []auth.Scope{auth.Write}, Labels: theirs}
	require.NoError(t, u.Reader().JSON(t.Context(), "tokens/adopt", adoption, new(any)))
	hold := u.Hold(selector, contract.Range{}, "CLAIM-1")
	u.Compact()
	before := holder()
	before.searchLog()
	before.searchTable()
	require.Equal(t, []string{"control", "hold", "series"}, before.places(), "the search must be able to find the name")

	require.NoError(t, u.Reader().LiftHold(t.Context(), hold))
	_, err = u.Reader().RevokeTokens(t.Context(), client.TokenChoice{Labels: theirs})
	require.NoError(t, err)
	erased := u.Purged(u.Erase(contract.ErasureRequest{Selector: selector, Block: true}))
	require.NotEmpty(t, u.Audit(selector, contract.Range{}))
	awaitRedaction(t, holder, "block")
	l.Restart()

	after := holder()
	after.searchLog()
	require.Subset(t, after.searchTable(), []keys.Purpose{keys.ForTokenList, keys.ForTrail})
	kept, err := os.ReadFile(ledgerFile)
	require.NoError(t, err)
	after.searchLedger(kept)
	require.Equal(t, []string{"block"}, after.places())
	require.Empty(t, l.FilesHolding(t, person))

	_, err = u.Call(http.MethodDelete, "blocks/"+erased.ID, "")
	require.NoError(t, err)
	awaitRedaction(t, holder)
	l.Restart()
	lifted := holder()
	lifted.searchLog()
	lifted.searchTable()
	lifted.searchLedger(u.Ledger())
	require.Empty(t, lifted.places())

	suite.Refused(t, u.With(device).Writer().Update(t.Context(), strings.NewReader("1// pulse{} 1")), http.StatusForbidden, "Token")
	u.Write("1// pulse{user=" + person + "} 1")
	require.NotEmpty(t, u.Fetch(selector))
	u.Verifies(erased)
}

// awaitRedaction returns once the table names the person only in those places, and the log has been trimmed of what it has rewritten.
func awaitRedaction(t *testing.T, newHolder func() *keyHolder, places ...string) {
	suite.Eventually(t, func() bool {
		k := newHolder()
		k.searchTable()
		starts, err := k.d.Log.Starts(t.Context())
		require.NoError(t, err)
		return slices.Equal(k.places(), places) && starts[log.Control][0] > k.lastRewritten
	})
}
