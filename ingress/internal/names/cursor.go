package names

import (
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/encoder"
	"github.com/weftdb/weft/pkg/gts"
)

// classOverhead is about what a class costs beside its text.
const classOverhead = 32

// The kinds of entry in a cache, as the byte between the scope and the text.
const (
	labelsEntry byte = iota
	classesEntry
)

// Cursor looks up the names of one request. It is for one goroutine.
type Cursor struct {
	cache *Cache
	// key is a buffer whose first scopeBytes are the scope.
	key        []byte
	scopeBytes int

	// previous is the last name found, and classes those that were looked up with it, of which run are so far.
	// Writers send the series of a label set together, and in the same order as for the one before.
	previous *Name
	classes  [64]*Name
	run      int

	// prefetched is made of what Prefetch reads, or the compiler would leave the reads out.
	prefetched uint64
}

// Reset starts on the names of a cache in a scope, which it copies. The scope must hold all, beside a text, that decides which
// series the text stands for, and no scope may be a prefix of another.
func (c *Cursor) Reset(cache *Cache, scope []byte) {
	*c = Cursor{cache: cache, key: append(c.key[:0], scope...), scopeBytes: len(scope)}
}

// Text returns a name of the cursor's scope as requests write it.
func (c *Cursor) Text(n *Name) string { return n.Key[c.scopeBytes+1:] }

func (c *Cursor) setKey(kind byte, text []byte) {
	c.key = append(c.key[:c.scopeBytes], kind)
	c.key = append(c.key, text...)
}

// Lookup returns the name that was made of text, or nil.
func (c *Cursor) Lookup(text []byte) *Name {
	if c.previous != nil && c.Text(c.previous) == string(text) {
		return c.previous
	}
	c.setKey(labelsEntry, text)
	c.previous = c.cache.Get(c.key)
	c.run = 0
	return c.previous
}

// Remember returns a name for text, which stands for those labels of an app and, at first, those classes.
// prefix is the name's Prefix.
func (c *Cursor) Remember(text []byte, app string, labels gts.Labels, classes *record.Classes, prefix int) *Name {
	c.setKey(labelsEntry, text)
	keyBytes := len(c.key)
	c.key = encoder.AppendLabels(c.key, app, labels)
	both := string(c.key) // one allocation for the two strings

	n := &Name{Key: both[:keyBytes], Labels: both[keyBytes:], LabelsID: c.cache.ring.LabelsID(c.key[keyBytes:]), Prefix: prefix}
	n.Classes.Store(classes)
	c.previous = c.cache.put(c.key[:keyBytes], n)
	return c.previous
}

// LookupClasses returns the classes that were made of text, or nil.
func (c *Cursor) LookupClasses(text []byte) *record.Classes {
	expected := &c.classes[c.run%len(c.classes)]
	c.run++
	if *expected == nil || c.Text(*expected) != string(text) {
		c.setKey(classesEntry, text)
		entry := c.cache.Get(c.key)
		if entry == nil {
			return nil
		}
		*expected = entry
	}
	return (*expected).Classes.Load()
}

// RememberClasses returns some classes of an app, which it takes over, as what text stands for. They are shared by all names
// that come with them. It also returns about the memory that they take.
func (c *Cursor) RememberClasses(text []byte, app string, all []string) (_ *record.Classes, size int) {
	classes := &record.Classes{Names: all, IDs: make([]uint64, len(all))}
	for i, class := range all {
		classes.IDs[i] = c.cache.ring.ClassID(app, class)
		size += len(class) + classOverhead
	}
	c.setKey(classesEntry, text)
	entry := &Name{Key: string(c.key)}
	entry.Classes.Store(classes)
	entry.Holds(size)
	return c.cache.put(c.key, entry).Classes.Load(), entry.Size()
}
