package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"

	"github.com/weftdb/weft/e2e/cluster"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/deploy"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/pkg/keys"
)

// refuses runs a command that must fail.
func (d *deployment) refuses(phrase string, args ...string) {
	d.tb.Helper()
	_, err := d.Run(d.tb.Context(), args...)
	require.ErrorContains(d.tb, err, phrase)
}

// forgetReplicas leaves the layout as the first release wrote it.
func (d *deployment) forgetReplicas() {
	t := hbasetable.Open(hbaseConfig(), d.name, table.NewMetrics(nil))
	defer t.Close()
	stored := deploy.Deployment{Table: t, Ring: must(keys.LoadRing(d.Dir))(d.tb)}
	layout := must(stored.Recorded(d.tb.Context()))(d.tb)
	layout.Revision++
	layout.Replicas = nil
	require.NoError(d.tb, stored.Record(d.tb.Context(), layout))
}

// documentedACLs returns the rows of the manual's table of permissions, by who needs them.
func documentedACLs(t *testing.T, user, name string) map[string][]*kadm.ACLBuilder {
	page := must(os.ReadFile("../docs/cluster.md"))(t)
	all := map[string][]*kadm.ACLBuilder{}
	for _, row := range regexp.MustCompile("(?m)^\\| (.+) \\| (Topics|Groups|The cluster)(?: that start with `NAME-`)? \\| ([\\w, ]+) \\|").FindAllStringSubmatch(string(page), -1) {
		var operations []kadm.ACLOperation
		for operation := range strings.SplitSeq(row[3], ", ") {
			operations = append(operations, must(kmsg.ParseACLOperation(operation))(t))
		}
		acl := kadm.NewACLs().Allow("User:" + user).AllowHosts("*").ResourcePatternType(kadm.ACLPatternPrefixed).Operations(operations...)
		switch row[2] {
		case "Topics":
			acl.Topics(name + "-")
		case "Groups":
			acl.Groups(name + "-")
		default:
			acl.Clusters().ResourcePatternType(kadm.ACLPatternLiteral)
		}
		all[row[1]] = append(all[row[1]], acl)
	}
	require.Len(t, all, 3)
	return all
}

func TestTheDocumentedPermissionsAreEnough(t *testing.T) {
	const user, password = "restricted", "for-tests-only"
	d := newDeployment(t, shared.binary)
	d.name = needServers(t)
	admin := kafkaAdmin(t)
	scram := kadm.UpsertSCRAM{User: user, Mechanism: kadm.ScramSha256, Iterations: 4096, Password: password}
	require.NoError(t, must(admin.AlterUserSCRAMs(t.Context(), nil, []kadm.UpsertSCRAM{scram}))(t).Error())
	acls := documentedACLs(t, user, d.name)
	always, toCreate := acls["Every daemon and command"], acls["`init`, `repartition` and `recover`"]
	granted := func(acl *kadm.ACLBuilder) bool {
		return len(must(admin.DescribeACLs(t.Context(), acl))(t)[0].Described) > 0
	}
	grant := func(some []*kadm.ACLBuilder) {
		for _, acl := range some {
			for _, result := range must(admin.CreateACLs(t.Context(), acl))(t) {
				require.NoError(t, result.Err)
			}
			suite.Eventually(t, func() bool { return granted(acl) })
		}
	}
	denialsOf := func(request string) int {
		return len(regexp.MustCompile("User:"+user+" is Denied .* for request = "+request).FindAll(shared.kafka.Output(), -1))
	}
	denials := func() int { return denialsOf("") }

	initialize := []string{
		"init", "--name", d.name, "--zookeeper", shared.hbase.Address(0), "--partitions=2", "--regions=1", "--kafka", shared.kafka.Address(2),
		"--kafka-ca", shared.kafka.Secure.KeyAndCert, "--kafka-sasl=scram-sha-256", "--kafka-user", user, "--kafka-password", password,
	}
	grant(always)
	d.refuses("the principal lacks Create", initialize...)
	require.Positive(t, denials())

	// An administrator makes the topics.
	require.NoError(t, must(kafkalog.Create(t.Context(), kafkaConfig(), d.name, 2, 0))(t).Close())
	require.Contains(t, d.run(initialize...), "with 2 partitions of 1 replica.")
	d.refuses("the principal lacks Create", "repartition", "--partitions=3")

	before := denials()
	d.forgetReplicas()
	for _, role := range cluster.Roles() {
		d.add(role)
	}
	d.start()
	u := d.User(t, "app")
	u.Write("1// kept{} 1\n1// erased{} 1")
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "erased{}", Block: true}))
	require.Contains(t, d.as(u, "status"), "in 2 partitions of 1 replica;")
	ofSize := denialsOf("DescribeLogDirs")
	require.NotContains(t, d.as(u, "status"), "and the log")
	require.Equal(t, ofSize, denialsOf("DescribeLogDirs"), "it asks no more")
	d.Stop()

	grant(toCreate)
	grant(acls["Ingress and Egress, if you like"])
	require.Contains(t, d.run("repartition", "--partitions=3"), "with 3 partitions of 1 replica.")
	require.NoError(t, must(admin.DeleteTopics(t.Context(), d.name+"-presence"))(t).Error())
	d.run("init")
	d.start()
	require.Equal(t, "1// kept{.app=app} 1\n", u.Fetch("~.*{}"))
	suite.Eventually(t, func() bool { return u.Status().LogBytes != nil })
	require.Equal(t, before+ofSize, denials())
}

func TestAFlawInATopicIsNamed(t *testing.T) {
	d := newCluster(t, shared.binary, 1, nil)
	admin := kafkaAdmin(t)
	set := func(value string) {
		must(admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "max.message.bytes", Value: &value}}, d.name+"-metadata"))(t)
	}
	set("1048588")
	flaw := "topic " + d.name + "-metadata has max.message.bytes=1048588 and would refuse large writes; set it to 8388608"
	suite.Eventually(t, func() bool {
		_, err := d.Run(t.Context(), "init")
		return err != nil && strings.Contains(err.Error(), flaw)
	})

	require.NoError(t, d.Start(t.Context()))
	d.Ring = must(keys.LoadRing(d.Dir))(t)
	token := d.Token(t, "ops", "admin")
	suite.Eventually(t, func() bool {
		_, err := d.Run(t.Context(), "status", "--url", d.Readers[0], "--token", token)
		return err != nil && strings.HasSuffix(err.Error(), "status 1: weft: "+flaw+"\n")
	})
	require.Equal(t, "ready\n"+flaw+"\n", must(suite.Get(t.Context(), d.Readers[0], "/ready"))(t))
	set("8388608")
	d.start()
}

func TestReplicasAreLoweredOnlyOnRequest(t *testing.T) {
	d := newDeployment(t, shared.binary)
	d.name = needServers(t)
	n := newNodes(t)
	require.NoError(t, cluster.Start(t.Context(), n.Brokers...))
	client := must(kgo.NewClient(kgo.SeedBrokers(n.BrokerAddresses()[:2]...)))(t)
	defer client.Close()
	n.Brokers[2].Stop()
	suite.Eventually(t, func() bool {
		brokers, err := kadm.NewClient(client).ListBrokers(t.Context())
		return err == nil && len(brokers) == 2
	})
	topics := func() (id string, replicas kafkalog.Replicas) {
		l := must(kafkalog.Open(t.Context(), kafkalog.Config{Brokers: n.BrokerAddresses()[:2]}, d.name))(t)
		defer l.Close()
		return l.ID(), must(l.Replicas(t.Context()))(t)
	}

	require.Contains(t, d.run("init", "--name", d.name, "--kafka", strings.Join(n.BrokerAddresses(), ","),
		"--zookeeper", shared.hbase.Address(0), "--partitions=2", "--regions=1"), "with 2 partitions of 3 replicas.")
	d.forgetReplicas()
	require.Contains(t, d.run("repartition", "--partitions=3"), "with 3 partitions of 3 replicas.")
	id, replicas := topics()
	require.Equal(t, kafkalog.Replicas{3, 3, 3, 3}, replicas)

	d.refuses("too few brokers for 4 replicas", "repartition", "--partitions=4", "--replicas=4")
	idAfter, _ := topics()
	require.Equal(t, id, idAfter, "the old topics are given up only if Kafka will make the new ones")

	var request kadm.AlterPartitionAssignmentsReq
	request.Assign(d.name+"-data", 1, []int32{1, 2})
	must(kadm.NewClient(client).AlterPartitionAssignments(t.Context(), request))(t)
	fewer := "-data has a replication factor of 2, and the deployment's is 3"
	suite.Eventually(t, func() bool {
		_, err := d.Run(t.Context(), "init")
		return err != nil && strings.Contains(err.Error(), fewer)
	})
	d.refuses(fewer, service.RoleIngress, "--listen=127.0.0.1:0")

	require.Contains(t, d.run("init", "--replicas=2"), "With 2 replicas, writes stop while either is away.")
	d.add(service.RoleIngress)
	require.NoError(t, d.Start(t.Context()))
}

// Kafka unlinks a segment at its next check once the log starts at the following one or later.
func TestAQuietPartitionLeavesItsErasedRecordsInAnOldSegment(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{
		"init":                {"--kafka", shared.kafka.Address(0), "--partitions=1", "--regions=1"},
		service.RoleStore:     {"--roll-interval=200ms", "--commit-interval=100ms"},
		service.RoleDirectory: {"--checkpoint-interval=100ms", "--activity-delay=100ms", "--metadata-trim-delay=100ms"},
	})
	d.start()
	u := d.User(t, "quiet")
	u.Write("1// pulse{user=ada} 1")
	u.Purged(u.Erase(contract.ErasureRequest{Selector: "~.*{user=ada}"}))

	admin := kafkaAdmin(t)
	topics := []string{d.name + "-data", d.name + "-metadata"}
	must(admin.AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "segment.ms", Value: new("100")}}, topics...))(t)
	for _, topic := range topics {
		suite.Eventually(t, func() bool {
			segments := must(filepath.Glob(filepath.Join(shared.kafka.Dir, "log", topic+"-0", "*.log")))(t)
			if len(segments) == 0 || filepath.Base(segments[0]) != fmt.Sprintf("%020d.log", 0) {
				return len(segments) > 0 // it is unlinked already
			}
			start, _ := must(admin.ListStartOffsets(t.Context(), topic))(t).Lookup(topic, 0)
			return len(segments) > 1 && filepath.Base(segments[1]) <= fmt.Sprintf("%020d.log", start.Offset)
		})
	}
}
