// Package certs makes TLS configurations from PEM files.
//
// A command that soon ends reads them once, with Client. A server opens a Source, which follows their changes.
package certs

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
)

// Client returns a configuration that trusts the authorities in a PEM file, or with "" the system's.
func Client(caFile string) (*tls.Config, error) {
	pem, err := reread(caFile, nil)
	if err != nil {
		return nil, err
	}
	return trusting(caFile, pem)
}

// trusting is Client for a file that has been read.
func trusting(caFile string, pem []byte) (*tls.Config, error) {
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if caFile == "" {
		return config, nil
	}
	config.RootCAs = x509.NewCertPool()
	if !config.RootCAs.AppendCertsFromPEM(pem) {
		return nil, fmt.Errorf("%s holds no PEM certificate", caFile)
	}
	return config, nil
}
