// Package e2e tests the weft binary as users run it: as processes, on real Kafka and real HBase.
// It is a module of its own, so that go test at the root needs only Go. Run it with make e2e.
package e2e
