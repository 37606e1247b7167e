package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/twmb/franz-go/pkg/kadm"
	"github.com/twmb/franz-go/pkg/kgo"

	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/dev/suite"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/pkg/keys"
)

func kafkaAdmin(t *testing.T) *kadm.Client {
	c := must(kgo.NewClient(kgo.SeedBrokers(shared.kafka.Address(0))))(t)
	t.Cleanup(c.Close)
	return kadm.NewClient(c)
}

func TestInitIsSafeToRunAgain(t *testing.T) {
	d := newCluster(t, shared.binary, 0, nil)
	read := func(name string) string { return string(must(os.ReadFile(filepath.Join(d.Dir, name)))(t)) }
	ring, settings := read(keys.RingFile), read("weft.toml")
	require.Contains(t, d.run("init"), "with 4 partitions")
	require.Equal(t, ring, read(keys.RingFile))
	require.Equal(t, settings, read("weft.toml"))
	for _, name := range []string{keys.RingFile, "weft.toml"} {
		require.EqualValues(t, 0o600, must(os.Stat(filepath.Join(d.Dir, name)))(t).Mode())
	}
	fails := func(phrase string, args ...string) {
		t.Helper()
		_, err := d.Run(t.Context(), args...)
		require.ErrorContains(t, err, phrase)
	}
	fails("exists with 4 partitions", "init", "--partitions=8")

	require.NoError(t, os.Remove(filepath.Join(d.Dir, keys.RingFile)))
	fails("lacks its keyring.json", "init")
	require.NoError(t, keys.NewRing().Save(d.Dir))
	fails("wrong key ring", service.RoleStore, "--listen=127.0.0.1:0")

	must(kafkaAdmin(t).AlterTopicConfigs(t.Context(), []kadm.AlterConfig{{Name: "retention.ms", Value: new("1000")}}, d.name+"-data"))(t)
	require.Eventually(t, func() bool {
		_, err := d.Run(t.Context(), "init")
		return err != nil && strings.Contains(err.Error(), "retention.ms=1000 and could lose points")
	}, waitLong, waitStep)
}

func TestAStoreNeverSkips(t *testing.T) {
	d := newCluster(t, shared.binary, 1, flags{service.RoleStore: suite.LazyStore()})
	d.start()
	d.User(t, "lost").Write("1// c{} 1")
	store := d.Of(service.RoleStore)[0]
	store.Kill()
	admin := kafkaAdmin(t)
	must(admin.DeleteRecords(t.Context(), must(admin.ListEndOffsets(t.Context(), d.name+"-data"))(t).Offsets()))(t)
	require.NoError(t, store.Start())
	require.Eventually(t, func() bool {
		_, err := suite.Get(t.Context(), store.URL, "/ready")
		return err != nil && strings.Contains(err.Error(), "records were removed that the table lacks")
	}, waitLong, waitStep)
	require.Positive(t, d.storeMetric("weft_store_stopped_partitions"))
}

func TestTLSAndSASLEverywhere(t *testing.T) {
	needServers(t)
	secure := shared.kafka.Secure
	pem := secure.KeyAndCert
	t.Setenv("WEFT_KAFKA_PASSWORD", secure.Password)
	t.Setenv("WEFT_TLS_CA", pem)
	d := newCluster(t, shared.binary, 1, flags{
		"init": {"--kafka", shared.kafka.Address(2), "--kafka-ca", pem, "--kafka-sasl=scram-sha-512", "--kafka-user", secure.User, "--partitions=2", "--regions=1"},
		"":     {"--tls-cert", pem, "--tls-key", pem},
	})
	egress := d.Daemons[0]
	egress.URL = strings.Replace(egress.URL, "http:", "https:", 1)
	d.start()
	token := d.Token(t, "tls", "read,write")
	shell(t, "curl --fail-with-body --cacert "+pem+" -H 'X-Warp10-Token: "+token+"' --data-binary '1// c{} 1' "+egress.URL+"/api/v0/update")
	require.Equal(t, "1// c{.app=tls} 1", d.run("fetch", "c", "--url", egress.URL, "--token", token))
	require.Empty(t, (&suite.Target{Files: d.Files[:1]}).FilesHolding(t, secure.Password))

	for _, mechanism := range []string{"plain", "scram-sha-256"} {
		c := kafkalog.Config{Brokers: []string{shared.kafka.Address(2)}, CA: pem, SASL: mechanism, User: secure.User, Password: secure.Password}
		require.NoError(t, must(kafkalog.Open(t.Context(), c, d.name))(t).Close())
		c.Password = "wrong"
		_, err := kafkalog.Open(t.Context(), c, d.name)
		require.ErrorContains(t, err, "SASL_AUTHENTICATION_FAILED")
		c.Password, c.CA, c.TLS = secure.Password, "", true
		_, err = kafkalog.Open(t.Context(), c, d.name)
		require.ErrorContains(t, err, "certificate")
	}
}
