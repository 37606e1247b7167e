// Package proto holds the Thrift structures of weft.thrift and turns them into bytes and back.
package proto

import (
	"bytes"
	"context"

	"github.com/apache/thrift/lib/go/thrift"
)

// Message is any structure of this package.
type Message = thrift.TStruct

// Append appends m to dst in the compact protocol.
func Append(dst []byte, m Message) []byte {
	buf := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(dst)}
	if err := m.Write(context.Background(), thrift.NewTCompactProtocolConf(buf, nil)); err != nil {
		panic(err) // writing to memory does not fail
	}
	return buf.Bytes()
}

// Unmarshal decodes data into m. No length in data can make it allocate more than data could hold.
func Unmarshal(data []byte, m Message) error {
	buf := &thrift.TMemoryBuffer{Buffer: bytes.NewBuffer(data)}
	limits := &thrift.TConfiguration{MaxMessageSize: int32(len(data)) + 1}
	return m.Read(context.Background(), thrift.NewTCompactProtocolConf(buf, limits))
}
