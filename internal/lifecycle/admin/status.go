package admin

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/weftdb/weft/internal/access/auth"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/backup"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/internal/storage/log"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/wire/api"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/internal/wire/receipt"
	"github.com/weftdb/weft/pkg/keys"
	"github.com/weftdb/weft/proto"
)

// statusPatience is how long the status waits for the log or the table before it reports them as a problem.
const statusPatience = 3 * time.Second

const logSizePatience = 500 * time.Millisecond

// StatusParts is what the status is gathered from.
type StatusParts struct {
	Guard      *auth.Guard
	Ledger     *erasure.Ledger
	Log        log.Log
	Table      table.Table
	LastBackup *backup.Last
	Format     *format.InUse
	Keys       *reseal.Keys
	Ring       *keys.Ring
	Partitions int32
	// Replicas returns the replication factor of the topics, which is 0 in standalone.
	Replicas func() int16
	// TurnedOff says which kinds of change are refused, and why.
	TurnedOff func() []error
	// LogSize returns the bytes of the log's files.
	LogSize func(context.Context) (int64, error)
	// Daemons describes the servers that are up.
	Daemons func(context.Context) []service.Daemon
}

// MountStatus adds the endpoint for the status. It answers while the log or the table is down, which is when it is needed most.
func MountStatus(mux *api.Mux, p StatusParts) {
	s := &status{
		guard: p.Guard, ledger: p.Ledger, log: p.Log, table: p.Table, lastBackup: p.LastBackup,
		format: p.Format, keys: p.Keys, ring: p.Ring, partitions: p.Partitions, replicas: p.Replicas, logSize: p.LogSize,
		turnedOff: p.TurnedOff, daemons: p.Daemons,
	}
	mux.Route("status", s.serve, "GET /api/v0/status")
}

type status struct {
	guard      *auth.Guard
	ledger     *erasure.Ledger
	log        log.Log
	table      table.Table
	lastBackup *backup.Last
	format     *format.InUse
	keys       *reseal.Keys
	ring       *keys.Ring
	partitions int32
	replicas   func() int16
	logSize    func(context.Context) (int64, error)
	turnedOff  func() []error
	daemons    func(context.Context) []service.Daemon
}

func (s *status) serve(reply *api.Reply, r *http.Request) error {
	ctx := r.Context()
	token := auth.TokenOf(r)
	if _, err := s.guard.AdmitAtHand(token, auth.Admin); err != nil {
		return err
	}
	answer := contract.Status{
		Partitions: s.partitions,
		Replicas:   s.replicas(),
		Daemons:    []contract.Daemon{},
		Erasures:   map[receipt.State]int{},
		Problems:   []string{},
	}

	if err := s.askTable(ctx, &answer); err != nil {
		answer.Problems = append(answer.Problems, err.Error())
	}
	ends, err := briefly(ctx, s.log.Ends)
	if err != nil {
		answer.Problems = append(answer.Problems, err.Error())
	}
	if err == nil {
		answer.LogBytes = s.askLogSize(ctx)
	}
	// If the log answers, a token that was revoked a moment ago can be turned away after all.
	if ends[log.Control] != nil {
		if _, err := s.guard.Admit(ctx, token, auth.Admin); err != nil {
			return err
		}
	}

	answer.Format = int32(s.format.Get())
	answer.Encryption = s.describeEncryption()
	for _, state := range receipt.UnfinishedStates() {
		answer.Erasures[state] = len(s.ledger.Waiting(state))
	}
	daemons := s.daemons(ctx)
	for _, d := range daemons {
		answer.Daemons = append(answer.Daemons, describeDaemon(d, ends))
	}
	for _, series := range seriesByPartition(daemons, s.partitions) {
		answer.Series += series
	}
	for _, problem := range problemsOf(daemons, s.partitions) {
		if !slices.Contains(answer.Problems, problem) {
			answer.Problems = append(answer.Problems, problem)
		}
	}
	for _, refusal := range s.turnedOff() {
		answer.Problems = append(answer.Problems, refusal.Error())
	}
	return reply.WriteJSON(answer)
}

func (s *status) describeEncryption() contract.Encryption {
	held := s.ring.EncryptionKeys()
	use := s.keys.Use()
	described := contract.Encryption{InUse: held.Active, OldestHeld: held.Oldest, OldestNeeded: max(held.Oldest, int(use.OldestNeeded))}
	if int(use.InUse) == held.Active {
		described.Since = use.Since
	}
	return described
}

// askLogSize returns nil if the size cannot be had. That is no problem: a broker may be down, or the principal not allowed to ask.
func (s *status) askLogSize(ctx context.Context) *int64 {
	ctx, cancel := context.WithTimeout(ctx, logSizePatience)
	defer cancel()
	size, err := s.logSize(ctx)
	if err != nil {
		return nil
	}
	return &size
}

// askTable fills in what the table knows.
func (s *status) askTable(ctx context.Context, answer *contract.Status) error {
	size, err := briefly(ctx, s.table.Size)
	if err != nil {
		return err
	}
	answer.TableBytes = size
	last, err := briefly(ctx, s.lastBackup.Read)
	if err != nil {
		return fmt.Errorf("cannot read when the last backup was taken: %w", err)
	}
	answer.LastBackup = last.Time
	answer.LastBackupGaps = last.Gaps
	return nil
}

// briefly asks a question that has statusPatience to be answered.
func briefly[T any](ctx context.Context, ask func(context.Context) (T, error)) (T, error) {
	ctx, cancel := context.WithTimeout(ctx, statusPatience)
	defer cancel()
	return ask(ctx)
}

// describeDaemon sums up a server's partitions. With empty ends its lag is not known, and is given as 0.
func describeDaemon(d service.Daemon, ends log.Offsets) contract.Daemon {
	out := contract.Daemon{Role: d.Role, URL: d.URL, Problem: d.Problem, Problems: d.Problems, Keys: d.Keys, Written: d.Written, Read: d.Read}
	out.ReadsFormat = int32(d.Reads)
	if d.Far != nil && d.Far.Past+d.Far.Future > 0 {
		out.Far = &contract.FarPoints{Past: d.Far.Past, Future: d.Far.Future, Token: d.Far.Token}
	}
	if d.Shard.Of > 1 {
		out.Shard = d.Shard.String()
	}
	for _, p := range d.Directory {
		addBacklog(&out, p, ends[log.Metadata])
	}
	for _, p := range d.Store {
		addBacklog(&out, p, ends[log.Data])
		out.Partitions = append(out.Partitions, p.Partition)
		out.HeadSeries += p.Series
		out.HeadBytes += p.Bytes
		out.PendingSweeps += p.Sweeps
	}
	return out
}

func addBacklog(d *contract.Daemon, p *proto.PartitionStatus, ends []int64) {
	d.Uncommitted += max(0, p.Applied-p.Committed)
	if ends != nil {
		d.Lag += max(0, ends[p.Partition]-p.Applied)
	}
}

// seriesByPartition returns the number of series in each partition that a Directory holds. Of several, the highest counts.
func seriesByPartition(daemons []service.Daemon, partitions int32) map[int32]int64 {
	series := map[int32]int64{}
	for _, d := range daemons {
		for _, p := range d.Directory {
			if p.Partition < partitions {
				series[p.Partition] = max(series[p.Partition], p.Series)
			}
		}
	}
	return series
}

// problemsOf says what the servers that are up complain of, and which are missing.
func problemsOf(daemons []service.Daemon, partitions int32) []string {
	problems := complaintsOf(daemons)
	up := map[string]bool{}
	stored := map[int32]bool{}
	for _, d := range daemons {
		up[d.Role] = true
		for _, p := range d.Store {
			stored[p.Partition] = true
		}
	}
	for _, role := range []string{service.RoleIngress, service.RoleEgress} {
		if !up[role] && !up[service.RoleStandalone] {
			problems = append(problems, "no "+role+" is up")
		}
	}
	if missing := missingFrom(stored, partitions); len(missing) > 0 {
		problems = append(problems, fmt.Sprintf("no store consumes partitions %v", missing))
	}
	if missing := missingFrom(seriesByPartition(daemons, partitions), partitions); len(missing) > 0 {
		problems = append(problems, fmt.Sprintf("no directory holds partitions %v", missing))
	}
	return problems
}

// complaintsOf returns each problem that a server reports once, behind the servers that report it unless all do.
func complaintsOf(daemons []service.Daemon) []string {
	var problems []string
	reporters := map[string][]string{}
	for _, d := range daemons {
		name := fmt.Sprintf("the %s at %s", d.Role, d.URL)
		for _, problem := range slices.Concat([]string{d.Problem}, d.Problems) {
			if problem == "" || slices.Contains(reporters[problem], name) {
				continue
			}
			if reporters[problem] == nil {
				problems = append(problems, problem)
			}
			reporters[problem] = append(reporters[problem], name)
		}
	}
	for i, problem := range problems {
		if len(reporters[problem]) < len(daemons) {
			problems[i] = strings.Join(reporters[problem], ", ") + ": " + problem
		}
	}
	return problems
}

// missingFrom returns the partitions that are not among a map's keys.
func missingFrom[T any](held map[int32]T, partitions int32) []int32 {
	var missing []int32
	for partition := range partitions {
		if _, has := held[partition]; !has {
			missing = append(missing, partition)
		}
	}
	return missing
}
