package server

import (
	"context"
	"errors"
	"fmt"

	"github.com/weftdb/weft/internal/base/certs"
)

// certificates is a server's TLS files.
type certificates struct {
	// own is what every listener shows. It is nil without --tls-cert.
	own *certs.Source
	// peers is whom the other daemons' certificates must be signed by.
	peers *certs.Source
}

func (s *Server) openCertificates() error {
	var err error
	if s.TLSCert != "" {
		s.certificates.own, err = certs.Open(certs.Files{Cert: s.TLSCert, Key: s.TLSKey}, s.Logger)
		if err != nil {
			return fmt.Errorf("--tls-cert and --tls-key: %w", err)
		}
	}
	s.certificates.peers, err = certs.Open(certs.Files{CA: s.TLSCA}, s.Logger)
	if err != nil {
		return fmt.Errorf("--tls-ca: %w", err)
	}
	return nil
}

// reloadWhenAsked answers each signal on s.Reload in the log, until ctx ends.
func (s *Server) reloadWhenAsked(ctx context.Context) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-s.Reload:
		}
		if err := s.reloadCertificates(); err != nil {
			s.Logger.Error("cannot reload the TLS files; what they held before stays in use", "error", err)
			continue
		}
		s.Logger.Info("the TLS files, if any, are reloaded; other settings need a restart")
	}
}

func (s *Server) reloadCertificates() error {
	var problems []error
	if s.certificates.own != nil {
		if err := s.certificates.own.Reload(); err != nil {
			problems = append(problems, fmt.Errorf("--tls-cert and --tls-key: %w", err))
		}
	}
	if err := s.certificates.peers.Reload(); err != nil {
		problems = append(problems, fmt.Errorf("--tls-ca: %w", err))
	}
	if !s.standalone() { // Kafka's client reads its files for each connection, so they only need checking
		problems = append(problems, s.Cluster.Kafka.Validate())
	}
	return errors.Join(problems...)
}
