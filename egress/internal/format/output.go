package format

import "sync"

// chunkBytes is the size at which a chunk is handed on.
const chunkBytes = 64 << 10

// buffer holds a chunk, with room for the point that fills it.
type buffer [chunkBytes + chunkBytes/8]byte

// Buffers keeps the memory of chunks from one fetch to the next. The zero value is empty. It is safe for concurrent use.
type Buffers struct{ pool sync.Pool }

func (b *Buffers) get() []byte {
	if kept, ok := b.pool.Get().(*buffer); ok {
		return kept[:0]
	}
	return new(buffer)[:0]
}

// Put takes back a chunk that is not used any more. One that has outgrown its buffer is dropped.
func (b *Buffers) Put(chunk []byte) {
	if cap(chunk) == len(buffer{}) {
		b.pool.Put((*buffer)(chunk[:cap(chunk)]))
	}
}

// Output gathers what one Writer lays out into chunks. It is for one goroutine.
type Output struct {
	buffers *Buffers
	send    func(chunk []byte) error
	chunk   []byte
	points  int
}

// NewOutput returns an output that gives each chunk away to send. No chunk is empty.
func NewOutput(buffers *Buffers, send func(chunk []byte) error) *Output {
	return &Output{buffers: buffers, send: send, chunk: buffers.get()}
}

// Points returns how many points have been laid out.
func (o *Output) Points() int { return o.points }

// Close sends the last chunk.
func (o *Output) Close() error {
	if len(o.chunk) == 0 {
		o.buffers.Put(o.chunk)
		return nil
	}
	return o.send(o.chunk)
}

func (o *Output) full() bool { return len(o.chunk) >= chunkBytes }

func (o *Output) sendIfFull() error {
	if !o.full() {
		return nil
	}
	return o.sendChunk()
}

func (o *Output) sendChunk() error {
	err := o.send(o.chunk)
	o.chunk = o.buffers.get()
	return err
}
