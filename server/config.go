package server

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"time"

	"github.com/spf13/pflag"

	"github.com/weftdb/weft/directory"
	"github.com/weftdb/weft/egress"
	"github.com/weftdb/weft/ingress"
	"github.com/weftdb/weft/internal/access/audit"
	"github.com/weftdb/weft/internal/base/size"
	"github.com/weftdb/weft/internal/cluster/service"
	"github.com/weftdb/weft/internal/lifecycle/erasure"
	"github.com/weftdb/weft/internal/lifecycle/reseal"
	"github.com/weftdb/weft/internal/lifecycle/retention"
	"github.com/weftdb/weft/internal/storage/log/kafkalog"
	"github.com/weftdb/weft/internal/storage/table/hbasetable"
	"github.com/weftdb/weft/store"
)

// Config is the settings of one server.
type Config struct {
	// Role is one of service's.
	Role string
	// Dir holds the key ring and, in standalone, the data.
	Dir string

	Listen, Advertise       string
	TLSCert, TLSKey, TLSCA  string
	Deadline, ClientTimeout time.Duration
	Drain                   time.Duration
	// OpenTSDB is the address of that port, if any, and OpenTSDBToken whom its callers act as if they bring no token.
	OpenTSDB, OpenTSDBToken string

	// LedgerFile is where to keep the ledger current, if anywhere.
	LedgerFile string
	// RollInterval is how long a partition of Kafka may go without a record.
	RollInterval time.Duration

	EncryptValues bool
	// Memory bounds all that the server holds. With 0 it is a share of the container or the machine.
	// The roles' own sizes of memory are shares of it while they are 0.
	Memory size.Bytes

	Cluster   Cluster
	Audit     audit.Config
	Retention retention.Config
	Erasure   erasure.Config
	Reseal    reseal.Config
	Ingress   ingress.Config
	Directory directory.Config
	Store     store.Config
	Egress    egress.Config
}

// DefaultConfig returns the defaults of a role: standalone, ingress, directory, store or egress.
func DefaultConfig(role string) Config {
	c := Config{
		Role:          role,
		Listen:        fmt.Sprintf("127.0.0.1:%d", defaultPort(role)),
		Deadline:      10 * time.Second,
		ClientTimeout: 30 * time.Second,
		Drain:         30 * time.Second,
		RollInterval:  10 * time.Minute,
		Audit:         audit.DefaultConfig(),
		Retention:     retention.DefaultConfig(),
		Erasure:       erasure.DefaultConfig(),
		Reseal:        reseal.DefaultConfig(),
		Ingress:       ingress.DefaultConfig(),
		Directory:     directory.DefaultConfig(),
		Store:         store.DefaultConfig(),
		Egress:        egress.DefaultConfig(),
	}
	for _, share := range c.memoryShares() {
		*share.value = 0
	}
	if c.standalone() {
		// No other Directory can be loading, and metadata that stays keeps the points in its file from going.
		c.Directory.TrimDelay = 0
		c.Directory.ActivityDelay = 0
		c.Directory.CheckpointInterval = 10 * time.Second
		// Pebble rewrites only the files concerned, where HBase rewrites whole regions.
		c.Erasure.PurgeDeletesWithin = time.Hour
	}
	return c
}

// defaultPort gives each role its own, so that all can run on one machine.
func defaultPort(role string) int {
	switch role {
	case service.RoleIngress:
		return 8081
	case service.RoleDirectory:
		return 8082
	case service.RoleStore:
		return 8083
	default:
		return 8080
	}
}

func (c *Config) standalone() bool { return c.Role == service.RoleStandalone }

// plays reports whether the server does the work of a role.
func (c *Config) plays(role string) bool { return c.Role == role || c.standalone() }

func (c *Config) facesClients() bool {
	return c.plays(service.RoleIngress) || c.plays(service.RoleEgress)
}

// section is a part of the configuration.
type section interface {
	Register(*pflag.FlagSet)
	Validate() error
}

// sections returns those that the role has.
func (c *Config) sections() []section {
	all := []section{&c.Audit}
	if !c.standalone() {
		all = append(all, &c.Cluster)
	}
	if c.plays(service.RoleIngress) {
		all = append(all, &c.Ingress)
	}
	if c.plays(service.RoleDirectory) {
		all = append(all, &c.Directory)
	}
	if c.plays(service.RoleStore) {
		all = append(all, &c.Store, &c.Retention, &c.Erasure, &c.Reseal)
	}
	if c.plays(service.RoleEgress) {
		all = append(all, &c.Egress)
	}
	return all
}

// Register adds the role's flags, but for the one that sets Dir.
func (c *Config) Register(f *pflag.FlagSet) {
	f.StringVar(&c.Listen, "listen", c.Listen, "`address` to serve on; 0.0.0.0:PORT opens it to other machines")
	if c.plays(service.RoleStore) {
		f.StringVar(&c.LedgerFile, "ledger-file", "", "`file` in which to keep the ledger of erasures current; put it on another disk than the data and the backups")
	}
	if c.Role == service.RoleStore {
		f.DurationVar(&c.RollInterval, "roll-interval", c.RollInterval, "time after which a quiet partition gets an empty record, so that Kafka can unlink its trimmed segments")
	}
	f.StringVar(&c.TLSCert, "tls-cert", "", "PEM `file` of a certificate, to serve HTTPS")
	f.StringVar(&c.TLSKey, "tls-key", "", "PEM `file` of that certificate's key")
	f.DurationVar(&c.Deadline, "deadline", c.Deadline, "how long a request waits for the log or a lagging role before it gets 503")
	f.DurationVar(&c.ClientTimeout, "client-timeout", c.ClientTimeout, "how long a client may stay silent in a request or a reply")
	f.DurationVar(&c.Drain, "drain", c.Drain, "how long requests in progress may go on after SIGTERM")
	registerEncryption(f, &c.EncryptValues)
	if c.facesClients() {
		f.StringVar(&c.OpenTSDB, "opentsdb", "", "`address` to serve OpenTSDB's telnet and HTTP on, such as 127.0.0.1:4242")
		f.StringVar(&c.OpenTSDBToken, "opentsdb-token", "",
			"`token` that a caller there acts with if it has none; better given as WEFT_OPENTSDB_TOKEN")
	}
	if c.Role == service.RoleDirectory {
		f.Var(&c.Directory.Shard, "shard", "hold only the Ith of N shares of the series; each share needs a Directory")
	}
	if !c.standalone() {
		f.StringVar(&c.Advertise, "advertise", "", "`URL` at which the other daemons reach this one (default: from --listen, or the host's name)")
		f.StringVar(&c.TLSCA, "tls-ca", "", "PEM `file` of the authorities that sign the other daemons' certificates (default: the system's)")
	}
	for _, s := range c.sections() {
		s.Register(f)
	}
	c.registerMemory(f)
}

func registerEncryption(f *pflag.FlagSet, encrypt *bool) {
	f.BoolVar(encrypt, "encrypt-values", false, "encrypt values and places in the table too, as names always are")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	switch {
	case (c.TLSCert == "") != (c.TLSKey == ""):
		return errors.New("--tls-cert and --tls-key go together")
	case min(c.Deadline, c.ClientTimeout) <= 0 || c.Drain < 0:
		return errors.New("--deadline and --client-timeout must be positive, and --drain not negative")
	case c.Role == service.RoleStore && c.RollInterval <= 0:
		return errors.New("--roll-interval must be positive")
	case c.Advertise != "" && !isHTTPURL(c.Advertise):
		return fmt.Errorf("--advertise is %q; want a URL such as http://store-1:8083", c.Advertise)
	}
	resolved := *c
	resolved.resolveMemory()
	if err := resolved.validateMemory(); err != nil {
		return err
	}
	for _, s := range resolved.sections() {
		if err := s.Validate(); err != nil {
			return err
		}
	}
	return nil
}

func isHTTPURL(text string) bool {
	u, err := url.Parse(text)
	return err == nil && u.Host != "" && (u.Scheme == "http" || u.Scheme == "https")
}

// Cluster says where a cluster keeps its data.
type Cluster struct {
	Name  string
	Kafka kafkalog.Config
	HBase hbasetable.Config
}

// Register adds the configuration's flags.
func (c *Cluster) Register(f *pflag.FlagSet) {
	f.StringVar(&c.Name, "name", "weft", "`name` of the HBase table, and prefix of the Kafka topics")
	c.Kafka.Register(f)
	c.HBase.Register(f)
}

// Validate reports a mistake in the configuration.
func (c *Cluster) Validate() error {
	if !regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_.-]{0,199}$`).MatchString(c.Name) {
		return fmt.Errorf("--name is %q; want up to 200 letters, digits, '_', '.' or '-', starting with a letter or digit", c.Name)
	}
	return errors.Join(c.Kafka.Validate(), c.HBase.Validate())
}
