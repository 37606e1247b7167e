package plasma

const (
	// aheadBytes is about how much of a client's commands is read before they can be carried out.
	aheadBytes = 64 << 10
	// queuedBytes is what a command that waits takes beside its text.
	queuedBytes = 64
)

// readAhead passes frames on in order, until ending closes. A socket sees that its client has left only once all that came
// before has been taken, so without this a SYNC would hide it for as long as the SUBSCRIBE before it takes.
func readAhead(frames <-chan []byte, to chan<- string, ending <-chan struct{}) {
	var queue []string
	bytes := 0
	for {
		in := frames
		if bytes >= aheadBytes {
			in = nil
		}
		var out chan<- string
		var next string
		if len(queue) > 0 {
			out, next = to, queue[0]
		}
		select {
		case <-ending:
			return
		case frame := <-in:
			queue = append(queue, string(frame))
			bytes += queuedBytes + len(frame)
		case out <- next:
			queue[0] = ""
			queue = queue[1:]
			bytes -= queuedBytes + len(next)
		}
	}
}
