package e2e

import (
	"encoding/binary"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/gts"
	"github.com/weftdb/weft/proto"
)

func (d *deployment) ends() log.Offsets {
	l := must(kafkalog.Open(d.tb.Context(), kafkaConfig(), d.name))(d.tb)
	defer l.Close()
	return must(l.Ends(d.tb.Context()))(d.tb)
}

// cutPower kills the broker, and starts it again without the records of some topics from those offsets on.
// The deployment has one partition.
func (d *deployment) cutPower(from log.Offsets, topics ...log.Topic) {
	shared.kafka.Kill()
	for _, topic := range topics {
		segments := must(filepath.Glob(filepath.Join(shared.kafka.Dir, "log", fmt.Sprintf("%s-%s-0", d.name, topic), "*.log")))(d.tb)
		path := segments[len(segments)-1]
		segment, size := must(os.ReadFile(path))(d.tb), 0
		// A batch starts with 8 bytes of its first offset, and 4 of the length of the rest.
		for size < len(segment) && int64(binary.BigEndian.Uint64(segment[size:])) < from[topic][0] {
			size += 12 + int(binary.BigEndian.Uint32(segment[size+8:]))
		}
		require.Less(d.tb, size, len(segment), "%s has nothing to lose", topic)
		require.NoError(d.tb, os.Truncate(path, int64(size)))
	}
	require.NoError(d.tb, shared.kafka.Start(d.tb.Context()))
}

func TestATrimThatKafkaForgetsIsMadeAgain(t *testing.T) {
	needServers(t)
	d := newCluster(t, shared.binary, 1, flags{
		"init":                {"--kafka", shared.kafka.Address(0), "--partitions=1", "--regions=1"},
		service.RoleStore:     {"--commit-interval=1s"},
		service.RoleDirectory: {"--checkpoint-interval=1s"},
	})
	d.start()
	u := d.User(t, "forgotten")
	u.Write("1// c{} 1")
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "c{}"}))
	l := must(kafkalog.Open(t.Context(), kafkaConfig(), d.name))(t)
	defer l.Close()
	trimmed := must(l.Starts(t.Context()))(t)

	// The daemons are frozen until it has been seen that Kafka has forgotten.
	for _, daemon := range d.Daemons {
		daemon.Signal(syscall.SIGSTOP)
	}
	shared.kafka.Kill()
	checkpoint := filepath.Join(shared.kafka.Dir, "log", "log-start-offset-checkpoint")
	require.NoError(t, os.WriteFile(checkpoint, []byte("0\n0\n"), 0o600)) // a version and no entry, as before its first minute
	require.NoError(t, shared.kafka.Start(t.Context()))
	forgotten := must(l.Starts(t.Context()))(t)
	for _, daemon := range d.Daemons {
		daemon.Signal(syscall.SIGCONT)
	}
	for _, topic := range []log.Topic{log.Data, log.Metadata} {
		require.Less(t, forgotten[topic][0], trimmed[topic][0])
		suite.Eventually(t, func() bool { return must(l.Starts(t.Context()))(t)[topic][0] >= trimmed[topic][0] })
	}
}

func TestKafkaLosesATail(t *testing.T) {
	needServers(t)
	d := newCluster(t, shared.binary, 1, flags{
		"init":                {"--kafka", shared.kafka.Address(0), "--partitions=1", "--regions=1"},
		service.RoleStore:     {"--flush-size=1", "--commit-interval=1h"},
		service.RoleDirectory: {"--checkpoint-interval=1h"},
	})
	d.start()
	u := d.User(t, "tail")
	writeEach := func(first, last int) {
		for i := first; i <= last; i++ {
			u.Write(fmt.Sprintf("%d// c{} %[1]d", i))
		}
		u.Fetch("c{}") // which the Store has flushed by then
	}

	// Under running daemons. They acknowledge nothing more.
	writeEach(1, 3)
	before := d.ends()
	writeEach(4, 9)
	d.cutPower(before, log.Data)
	suite.Eventually(t, func() bool {
		err := u.Writer().Update(t.Context(), strings.NewReader("9// c{} 0"))
		require.Error(t, err)
		return strings.Contains(err.Error(), "lost its tail")
	})
	suite.Eventually(t, func() bool {
		_, err := suite.Get(t.Context(), d.Of(service.RoleStore)[0].URL, "/ready")
		return err != nil && strings.Contains(err.Error(), "lost its tail")
	})
	d.killAll()
	require.Contains(t, d.run("recover"), "made anew")
	d.start()
	u.Write("9// c{} 90")
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "c{}", Start: new(contract.Time(2)), End: new(contract.Time(8))}))
	require.Equal(t, "1 90", u.Values("c{}"))

	// With every daemon gone, and on every topic. Records then take the lost offsets, as they can while HBase is away.
	u.Write("1// early{} 1")
	before = d.ends()
	writeEach(10, 19)
	revoked := d.Token(t, "tail", "read")
	must(u.Call(http.MethodPost, "tokens/revoke", `{"token":"`+revoked+`"}`))(t)
	u.Write("1// gone{} 1")
	u.Delete("gone{}", gts.AllTime())
	u.Fetch("c{}")
	d.killAll()
	d.cutPower(before, log.Data, log.Metadata, log.Control)

	l := must(kafkalog.Open(t.Context(), kafkaConfig(), d.name))(t)
	defer l.Close()
	var overwrite record.PointsWriter
	overwrite.Reset()
	overwrite.Add(d.Ring.ID(&gts.Series{App: "tail", Class: "c"}), &gts.Point{Time: 19, Value: gts.Long(190)})
	revokedLater := d.Token(t, "tail", "read")
	revocation := &proto.Control{Revoked: new(must(auth.Inspect(d.Ring, revokedLater))(t).ID)}
	later := []log.Record{
		record.SealPoints(d.Ring, 0, before[log.Metadata][0], overwrite.Payload),
		record.SealMessage(d.Ring, record.Control, 0, revocation),
	}
	for range 30 {
		later = append(later, record.Stamp(d.Ring, 0, before[log.Metadata][0]))
	}
	require.NoError(t, l.Append(t.Context(), later))

	for _, daemon := range d.Daemons {
		require.NoError(t, daemon.Start())
		<-daemon.Exited()
		require.Contains(t, string(daemon.Output()), "lost its tail")
	}
	d.run("recover")
	d.start()
	require.Equal(t, "1 10 11 12 13 14 15 16 17 18 190 90", u.Values("c{}"))
	for _, token := range []string{revoked, revokedLater} {
		_, err := u.With(token).Try("find", "c{}")
		suite.Refused(t, err, http.StatusForbidden, "revoked")
	}
	u.Sound()
}

func TestErasuresAndRestoresFollowAModelOnACluster(t *testing.T) {
	deployments := 0
	suite.RestoreModel(t, 1, 20, 1, func() *suite.Target {
		deployments++
		if deployments == 1 {
			return &startStandalone(t, shared.binary).Target
		}
		d := newCluster(t, shared.binary, 1, nil)
		d.start()
		return &d.Target
	})
}
