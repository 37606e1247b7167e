package e2e

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/wire/contract"
)

func TestTwoShardsAnswerAsOneDirectory(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{service.RoleEgress: {"--deadline=3s"}})
	d.start()
	u := d.User(t, "shards")
	var lines strings.Builder
	for i := range 6000 {
		fmt.Fprintf(&lines, "1// c%d{n=%d}{parity=%d} %d\n", i%3, i, i%2, i)
	}
	u.Write(lines.String())
	answers := func() (all string) {
		for _, selector := range []string{"~.*{}", "c1{parity=0}", "c2{n=5}", "none{}", "c0{} c1{n~1.*}"} {
			for _, page := range [][2]string{{"0", "-1"}, {"0", "0"}, {"1500", "1100"}, {"5990", "100"}} {
				all += u.Find(selector, "showattr", "true", "gskip", page[0], "gcount", page[1]) + u.Fetch(selector, "gskip", page[0], "gcount", page[1])
			}
		}
		return all + must(u.Call(http.MethodGet, "cardinality", ""))(t) + u.TSDB("GET /api/suggest?type=tagv&q=1&max=700", "")
	}
	want := answers()

	whole := d.Of(service.RoleDirectory)[0]
	whole.Stop()
	d.Daemons = append(d.Of(service.RoleEgress, service.RoleIngress), d.Of(service.RoleStore)...)
	d.Servers = nil
	d.add(service.RoleDirectory, "--shard=1/2")
	d.add(service.RoleDirectory, "--shard=2/2")
	d.start()
	for _, shard := range d.Servers {
		require.InDelta(t, 3000, suite.Metric(t, []string{shard}, "weft_directory_series"), 400)
	}
	suite.SameLines(t, want, answers(), "the shards' answers")
	suite.Model(t, &d.Target, 9, 100, 1)
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "c1{}"}))
	require.Contains(t, d.as(u, "status"), "directory 2/2")

	d.Of(service.RoleDirectory)[1].Stop()
	_, err := u.Try("find", "~.*{}")
	suite.Refused(t, err, http.StatusServiceUnavailable, "no directory of shard 2/2 is up")
}
