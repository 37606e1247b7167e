package certs

import (
	"bytes"
	"context"
	"crypto/tls"
	"fmt"
	"log/slog"
	"net"
	"os"
	"sync"
	"time"
)

// handshakeTimeout bounds a client's handshake, once it has connected.
const handshakeTimeout = 5 * time.Second

// Files names the PEM files of one end of a connection. Any may be empty; without CA the system's authorities are trusted.
type Files struct{ CA, Cert, Key string }

// Source gives each new connection what its files hold at that moment, so that they can be renewed without a restart.
// While they cannot be read or do not fit together, it keeps to what they last held. It is safe for concurrent use.
type Source struct {
	files  Files
	logger *slog.Logger

	mu            sync.Mutex
	config        *tls.Config // made from ca, cert and key
	ca, cert, key []byte
	complaint     string // the last one logged
}

// Open reads the files. Later changes, and files that are ignored, are logged.
func Open(files Files, logger *slog.Logger) (*Source, error) {
	s := &Source{files: files, logger: logger}
	if err := s.Reload(); err != nil {
		return nil, err
	}
	return s, nil
}

// Reload reads the files again. After an error, what they last held stays in use.
func (s *Source) Reload() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reload()
}

// reload is Reload; s.mu must be held.
func (s *Source) reload() error {
	ca, err := reread(s.files.CA, s.ca)
	if err != nil {
		return err
	}
	cert, err := reread(s.files.Cert, s.cert)
	if err != nil {
		return err
	}
	key, err := reread(s.files.Key, s.key)
	if err != nil {
		return err
	}
	unchanged := bytes.Equal(ca, s.ca) && bytes.Equal(cert, s.cert) && bytes.Equal(key, s.key)
	if s.config != nil && unchanged {
		return nil
	}

	config, err := trusting(s.files.CA, ca)
	if err != nil {
		return err
	}
	if s.files.Cert != "" {
		pair, err := tls.X509KeyPair(cert, key)
		if err != nil {
			return fmt.Errorf("%s and %s: %w", s.files.Cert, s.files.Key, err)
		}
		config.Certificates = []tls.Certificate{pair}
	}
	if s.config != nil {
		s.logger.Info("the TLS files have changed", "certificate", s.files.Cert, "authorities", s.files.CA)
	}
	s.config = config
	s.ca, s.cert, s.key = ca, cert, key
	return nil
}

// reread returns the content of a file, or nil for no path. A pipe can be read only once, so for that it returns last.
func reread(path string, last []byte) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if last != nil && !info.Mode().IsRegular() {
		return last, nil
	}
	return os.ReadFile(path)
}

// current returns the configuration for a new connection. Reading the files costs little beside a handshake.
func (s *Source) current() *tls.Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	err := s.reload()
	switch {
	case err == nil:
		s.complaint = ""
	case err.Error() != s.complaint:
		s.complaint = err.Error()
		s.logger.Error("the TLS files are ignored, and what they held before stays in use", "error", err)
	}
	return s.config
}

// Server returns a configuration for a listener. The Source must have a certificate.
func (s *Source) Server() *tls.Config {
	return &tls.Config{
		MinVersion:     tls.VersionTLS12,
		GetCertificate: func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return &s.current().Certificates[0], nil },
	}
}

// Dialer returns a function that connects with plain, and then checks the other end's certificate against the host in address.
func (s *Source) Dialer(plain *net.Dialer) func(ctx context.Context, network, address string) (net.Conn, error) {
	return func(ctx context.Context, network, address string) (net.Conn, error) {
		config := s.current().Clone()
		config.ServerName, _, _ = net.SplitHostPort(address) // dialing reports an address without a port
		conn, err := plain.DialContext(ctx, network, address)
		if err != nil {
			return nil, err
		}
		ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
		defer cancel()
		secure := tls.Client(conn, config)
		if err := secure.HandshakeContext(ctx); err != nil {
			_ = conn.Close()
			return nil, err
		}
		return secure, nil
	}
}
