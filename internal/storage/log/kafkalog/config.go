package kafkalog

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"

	"github.com/spf13/pflag"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"github.com/weftdb/weft/internal/base/certs"
)

// Config says how to reach Kafka.
type Config struct {
	Brokers       []string
	TLS           bool
	CA, Cert, Key string
	SASL          string
	User          string
	Password      string
}

// Register adds the configuration's flags.
func (c *Config) Register(f *pflag.FlagSet) {
	f.StringSliceVar(&c.Brokers, "kafka", nil, "Kafka brokers, as `host:port,...`")
	f.BoolVar(&c.TLS, "kafka-tls", false, "reach Kafka over TLS; implied by --kafka-ca and --kafka-cert")
	f.StringVar(&c.CA, "kafka-ca", "", "PEM `file` of the authorities that sign the brokers' certificates (default: the system's)")
	f.StringVar(&c.Cert, "kafka-cert", "", "PEM `file` of a client certificate for Kafka")
	f.StringVar(&c.Key, "kafka-key", "", "PEM `file` of that certificate's key")
	f.StringVar(&c.SASL, "kafka-sasl", "", "SASL `mechanism`: plain, scram-sha-256 or scram-sha-512")
	f.StringVar(&c.User, "kafka-user", "", "SASL user `name`")
	f.StringVar(&c.Password, "kafka-password", "", "SASL `password`; better given as WEFT_KAFKA_PASSWORD")
}

// Validate reports a mistake in the configuration.
func (c *Config) Validate() error {
	if _, err := c.options(); err != nil {
		return err
	}
	_, err := c.dialer()
	return err
}

func (c *Config) dialer() (dialFunc, error) {
	plain := &net.Dialer{Timeout: silence}
	if !c.TLS && c.CA == "" && c.Cert == "" {
		return plain.DialContext, nil
	}
	// Files that cannot be used are reported by Validate, which a server calls again on SIGHUP.
	source, err := certs.Open(certs.Files{CA: c.CA, Cert: c.Cert, Key: c.Key}, slog.New(slog.DiscardHandler))
	if err != nil {
		return nil, fmt.Errorf("--kafka-ca, --kafka-cert or --kafka-key: %w", err)
	}
	return source.Dialer(plain), nil
}

func (c *Config) options() ([]kgo.Opt, error) {
	if len(c.Brokers) == 0 {
		return nil, errors.New("--kafka is not set; weft init records it in the directory given by --dir")
	}
	opts := []kgo.Opt{kgo.SeedBrokers(c.Brokers...), kgo.ClientID("weft"), kgo.DisableClientMetrics()}
	if (c.SASL == "") != (c.User == "") {
		return nil, errors.New("--kafka-sasl and --kafka-user go together")
	}
	switch strings.ToLower(c.SASL) {
	case "":
	case "plain":
		opts = append(opts, kgo.SASL(plain.Auth{User: c.User, Pass: c.Password}.AsMechanism()))
	case "scram-sha-256":
		opts = append(opts, kgo.SASL(scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism()))
	case "scram-sha-512":
		opts = append(opts, kgo.SASL(scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism()))
	default:
		return nil, fmt.Errorf("--kafka-sasl is %q; want plain, scram-sha-256 or scram-sha-512", c.SASL)
	}
	return opts, nil
}
