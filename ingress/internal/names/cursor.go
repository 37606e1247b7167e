package names

import (
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// Cursor looks up the names of one request, in the order in which they come. It is for one goroutine.
type Cursor struct {
	cache *Cache
	// key is a buffer whose first scopeBytes are the scope.
	key        []byte
	scopeBytes int
	previous   *Name
}

// Cursor returns a cursor over the names of a scope, which it takes over. The scope must hold all, beside a text, that
// decides which series the text stands for, and no scope may be a prefix of another.
func (c *Cache) Cursor(scope []byte) Cursor {
	return Cursor{cache: c, key: scope, scopeBytes: len(scope)}
}

// Text returns a name of the cursor's scope as requests write it.
func (c *Cursor) Text(n *Name) string { return n.Key[c.scopeBytes:] }

// Lookup returns the name that was made of text, or nil.
func (c *Cursor) Lookup(text []byte) *Name {
	if previous := c.previous; previous != nil {
		next := previous.next.Load()
		if next != nil && next != &c.cache.evicted && c.Text(next) == string(text) {
			c.previous = next
			return next
		}
		if c.Text(previous) == string(text) {
			return previous
		}
	}
	c.key = append(c.key[:c.scopeBytes], text...)
	n := c.cache.Get(c.key)
	if n != nil {
		c.moveTo(n)
	}
	return n
}

// Remember returns a name for text, which stands for those labels of an app and, at first, those classes.
// prefix is the name's Prefix.
func (c *Cursor) Remember(text []byte, app string, labels gts.Labels, classes *record.Classes, prefix int) *Name {
	c.key = append(c.key[:c.scopeBytes], text...)
	keyBytes := len(c.key)
	c.key = encoder.AppendLabels(c.key, app, labels)
	both := string(c.key) // one allocation for the two strings

	n := &Name{Key: both[:keyBytes], Labels: both[keyBytes:], LabelsID: c.cache.ring.LabelsID(c.key[keyBytes:]), Prefix: prefix}
	n.Classes.Store(classes)
	n = c.cache.put(n)
	c.moveTo(n)
	return n
}

func (c *Cursor) moveTo(n *Name) {
	c.cache.link(c.previous, n)
	c.previous = n
}
