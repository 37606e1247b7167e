package admin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/receipt"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/proto"
)

// statusPatience is how long the status waits for the log or the table before it reports them as a problem.
const statusPatience = 3 * time.Second

// Status is the reply of /api/v0/status.
type Status struct {
	Daemons    []Daemon `json:"daemons"`
	Partitions int32    `json:"partitions"`
	Series     int64    `json:"series"`
	TableBytes int64    `json:"tableBytes"`
	// Erasures counts those that are not purged yet, by state.
	Erasures map[receipt.State]int `json:"erasures"`
	// Problems is what keeps the deployment from serving every request.
	Problems []string `json:"problems"`
}

// Daemon is one server.
type Daemon struct {
	Role    string `json:"role"`
	URL     string `json:"url"`
	Problem string `json:"problem,omitempty"`
	Shard   string `json:"shard,omitempty"`
	Keys    string `json:"keys"`
	// Written and Read are the points a second that it has lately acknowledged, and read for clients.
	Written float64 `json:"written"`
	Read    float64 `json:"read"`
	// Partitions is those it owns as a Store.
	Partitions []int32 `json:"partitions,omitempty"`
	// Lag is the records that it has not applied, and Uncommitted those that a restart would replay.
	Lag         int64 `json:"lag"`
	Uncommitted int64 `json:"uncommitted"`
	HeadSeries  int64 `json:"headSeries"`
	HeadBytes   int64 `json:"headBytes"`
	// PendingSweeps is the series whose deleted points are hidden and not yet removed.
	PendingSweeps int64 `json:"pendingSweeps"`
}

// status answers while the log or the table is down, which is when it is needed most.
func (a *Admin) status(reply *api.Reply, r *http.Request) error {
	if _, err := a.Guard.AdmitAtHand(auth.TokenOf(r), auth.Admin); err != nil {
		return err
	}
	s := Status{Partitions: a.Layout.Partitions, Daemons: []Daemon{}, Problems: []string{}}
	ask := func(do func(context.Context) error) {
		ctx, cancel := context.WithTimeout(r.Context(), statusPatience)
		defer cancel()
		if err := do(ctx); err != nil {
			s.Problems = append(s.Problems, err.Error())
		}
	}
	var ends log.Offsets
	ask(func(ctx context.Context) (err error) { s.TableBytes, err = a.Table.Size(ctx); return err })
	ask(func(ctx context.Context) (err error) { ends, err = a.Log.Ends(ctx); return err })
	if ends[log.Control] != nil { // a token revoked a moment ago
		if _, err := a.Guard.Admit(r.Context(), auth.TokenOf(r), auth.Admin); err != nil {
			return err
		}
	}
	s.Erasures = map[receipt.State]int{}
	for _, state := range receipt.States()[:3] {
		s.Erasures[state] = len(a.Ledger.Waiting(state))
	}
	s.addDaemons(a.Daemons(r.Context()), ends)
	return reply.WriteJSON(s)
}

func (s *Status) addDaemons(daemons []service.Daemon, ends log.Offsets) {
	var owned []int32
	series := map[int32]int64{}
	up := map[string]bool{}
	for _, d := range daemons {
		out := Daemon{Role: d.Role, URL: d.URL, Problem: d.Problem, Keys: d.Keys, Written: d.Written, Read: d.Read}
		behind := func(p *proto.PartitionStatus, topic log.Topic) {
			if out.Uncommitted += max(0, p.Applied-p.Committed); ends[topic] != nil {
				out.Lag += max(0, ends[topic][p.Partition]-p.Applied)
			}
		}
		for _, p := range d.Directory {
			behind(p, log.Metadata)
			series[p.Partition] = max(series[p.Partition], p.Series)
		}
		for _, p := range d.Store {
			behind(p, log.Data)
			out.Partitions = append(out.Partitions, p.Partition)
			out.HeadSeries, out.HeadBytes, out.PendingSweeps = out.HeadSeries+p.Series, out.HeadBytes+p.Bytes, out.PendingSweeps+p.Sweeps
		}
		if d.Problem != "" {
			s.Problems = append(s.Problems, fmt.Sprintf("the %s at %s: %s", d.Role, d.URL, d.Problem))
		}
		if d.Shard.Of > 1 {
			out.Shard = d.Shard.String()
		}
		s.Daemons, owned, up[d.Role] = append(s.Daemons, out), append(owned, out.Partitions...), true
	}
	for _, role := range []string{service.RoleIngress, service.RoleEgress} {
		if !up[role] && !up[service.RoleStandalone] {
			s.Problems = append(s.Problems, "no "+role+" is up")
		}
	}
	var unowned, unlisted []int32
	for p := range s.Partitions {
		if !slices.Contains(owned, p) {
			unowned = append(unowned, p)
		}
		if n, held := series[p]; held {
			s.Series += n
		} else {
			unlisted = append(unlisted, p)
		}
	}
	if len(unowned) > 0 {
		s.Problems = append(s.Problems, fmt.Sprintf("no store consumes partitions %v", unowned))
	}
	if len(unlisted) > 0 {
		s.Problems = append(s.Problems, fmt.Sprintf("no directory holds partitions %v", unlisted))
	}
}
