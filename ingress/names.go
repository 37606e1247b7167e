package ingress

import (
	"sync"

	"github.com/weftdb/weft/pkg/keys"
)

// namesBytes bounds the cache of names.
const namesBytes = 192 << 20

// name is a series as a request wrote it, checked and hashed.
type name struct {
	id   keys.ID
	text string
	size int // of its announcement, about
}

// names spares a series' text from being parsed and hashed each time it comes.
// Its keys are the text behind what the token adds to it. The zero value is empty.
type names struct {
	mu    sync.RWMutex
	byKey map[string]name
	bytes int
}

const nameOverhead = 96

func (n *names) get(key []byte) (name, bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	found, ok := n.byKey[string(key)]
	return found, ok
}

func (n *names) put(key string, found name) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if n.byKey == nil {
		n.byKey = map[string]name{}
	} else if _, known := n.byKey[key]; known {
		return
	}
	if n.bytes > namesBytes {
		for old := range n.byKey { // in random order, which suits a working set that is cycled through
			delete(n.byKey, old)
			if n.bytes -= len(old) + nameOverhead; n.bytes < namesBytes/8*7 {
				break
			}
		}
	}
	n.byKey[key], n.bytes = found, n.bytes+len(key)+nameOverhead
}
