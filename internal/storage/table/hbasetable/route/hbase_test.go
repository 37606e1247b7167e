package route

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"path"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tsuna/gohbase/pb"
	"github.com/tsuna/gohbase/zk"
	"google.golang.org/protobuf/encoding/protodelim"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/emptypb"
)

// The router runs on real HBase in e2e. These servers are for the faults that are hard to cause there.

const testSilence = 200 * time.Millisecond

// hbase is servers that speak enough of HBase's protocol, with one region of the table t.
type hbase struct {
	*testing.T
	// mu guards the rest, and the servers' fields.
	mu                   sync.Mutex
	meta, master, holder *server
}

type server struct {
	address string
	frozen  bool
	// throws, unless it is empty, is the class of exception that every call gets.
	throws string
	// names, unless it is nil, is the server that it takes to hold the region.
	names *server
	// calls counts those that are neither pings nor lookups, frozen or not.
	calls int
	conns []net.Conn
}

func newHBase(t *testing.T) (*hbase, *Router) {
	h := &hbase{T: t}
	h.meta, h.master, h.holder = h.start(), h.start(), h.start()
	router := New(Config{ZooKeeper: h, Root: "/hbase", Table: "t", Silence: testSilence})
	t.Cleanup(router.Close)
	return h, router
}

func (h *hbase) change(do func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	do()
}

func (h *hbase) LocateResource(name zk.ResourceName) (string, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if path.Base(string(name)) == "master" {
		return h.master.address, nil
	}
	return h.meta.address, nil
}

func (h *hbase) start() *server {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(h, err)
	h.Cleanup(func() { _ = listener.Close() })
	s := &server{address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			h.change(func() { s.conns = append(s.conns, conn) })
			go h.serve(s, conn)
		}
	}()
	return s
}

func readFrame(r io.Reader) ([]byte, error) {
	var size uint32
	if err := binary.Read(r, binary.BigEndian, &size); err != nil {
		return nil, err
	}
	frame := make([]byte, size)
	_, err := io.ReadFull(r, frame)
	return frame, err
}

func (h *hbase) serve(s *server, conn net.Conn) {
	defer conn.Close()
	r := bufio.NewReader(conn)
	_, _ = r.Discard(len("HBas\x00\x50"))
	_, _ = readFrame(r) // the connection's header
	for frame, err := readFrame(r); err == nil; frame, err = readFrame(r) {
		var request pb.RequestHeader
		_ = protodelim.UnmarshalFrom(bytes.NewReader(frame), &request)
		var reply bytes.Buffer
		for _, m := range h.answer(s, &request) {
			_, _ = protodelim.MarshalTo(&reply, m)
		}
		if reply.Len() > 0 {
			_, _ = conn.Write(append(binary.BigEndian.AppendUint32(nil, uint32(reply.Len())), reply.Bytes()...))
		}
	}
}

func (h *hbase) answer(s *server, request *pb.RequestHeader) []proto.Message {
	h.mu.Lock()
	defer h.mu.Unlock()
	header := &pb.ResponseHeader{CallId: request.CallId}
	method := request.GetMethodName()
	if method == "Get" || method == "Slow" {
		s.calls++
	}
	switch {
	case s.frozen, method == "Slow":
		return nil
	case s.throws != "":
		class := "org.apache.hadoop.hbase." + s.throws
		header.Exception = &pb.ExceptionResponse{ExceptionClassName: &class, StackTrace: new(class + ": it says\nso\n\tat a.b")}
		return []proto.Message{header}
	case method == "Scan":
		return []proto.Message{header, &pb.ScanResponse{Results: []*pb.Result{metaRow(cmp.Or(s.names, h.holder).address)}}}
	default:
		return []proto.Message{header, new(emptypb.Empty)}
	}
}

func metaRow(server string) *pb.Result {
	info, _ := proto.Marshal(&pb.RegionInfo{RegionId: new(uint64(1)), TableName: &pb.TableName{Namespace: []byte("default"), Qualifier: []byte("t")}})
	name := []byte("t,,1")
	return &pb.Result{Cell: []*pb.Cell{
		{Row: name, Qualifier: []byte("regioninfo"), Value: fmt.Append(nil, "PBUF", string(info))},
		{Row: name, Qualifier: []byte("server"), Value: []byte(server)},
	}}
}
