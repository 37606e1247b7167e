package influx

import (
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/weftdb/weft/pkg/gts"
)

// The labels that say where InfluxDB would have put a series.
const (
	DatabaseLabel = "db"
	PolicyLabel   = "rp"
	// displacedPrefix goes before either key if a tag or a token's label has it already.
	displacedPrefix = "influx_"
)

// defaultPolicy is the retention policy that InfluxDB uses for a write that names none.
const defaultPolicy = "autogen"

// Destination is the database, or bucket, and the retention policy of a write, as labels.
// InfluxDB keeps equal series in different destinations apart.
type Destination gts.Labels

// NewDestination returns that of a write. Either name may be empty.
func NewDestination(database, policy string) (Destination, error) {
	if !utf8.ValidString(database) || !utf8.ValidString(policy) {
		return nil, errors.New("the name of the database or of the retention policy is not UTF-8")
	}
	var d Destination
	if database != "" {
		d = append(d, gts.Label{Key: DatabaseLabel, Value: database})
	}
	if policy != "" && policy != defaultPolicy {
		d = append(d, gts.Label{Key: PolicyLabel, Value: policy})
	}
	return d, nil
}

// Labels returns a line's tags with the destination among them, under keys that replace no tag
// and that forced, the labels of the token, will not replace. It refuses tags that could not all be kept.
func (d Destination) Labels(tags, forced gts.Labels) (gts.Labels, error) {
	for _, tag := range tags {
		if gts.IsInternal(tag.Key) {
			return nil, fmt.Errorf("a tag cannot be named %q", tag.Key)
		}
	}
	labels := tags
	for _, l := range d {
		if isTaken(l, tags, forced) {
			l.Key = displacedPrefix + l.Key
		}
		if isTaken(l, tags, forced) {
			return nil, fmt.Errorf("the label %s is needed for the database or the retention policy; rename that tag", l.Key)
		}
		labels = labels.With(l)
	}
	return labels, nil
}

// isTaken reports whether the key of l already stands for something else.
func isTaken(l gts.Label, tags, forced gts.Labels) bool {
	if value, isForced := forced.Get(l.Key); isForced {
		return value != l.Value
	}
	_, isTag := tags.Get(l.Key)
	return isTag
}

// DatabaseOf returns the database of a series with those labels, or "".
func DatabaseOf(labels gts.Labels) string {
	if database, displaced := labels.Get(displacedPrefix + DatabaseLabel); displaced {
		return database
	}
	database, _ := labels.Get(DatabaseLabel)
	return database
}
