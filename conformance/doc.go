// Package conformance checks Weft's PromQL with Prometheus's own acceptance tests and storage. It is a module of its own,
// since those bring in several clouds' SDKs.
package conformance
