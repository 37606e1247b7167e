// Package retention deletes points that are older than an app wants to keep, by their own time.
//
// A rule is for a whole app or for a selector. A series follows the longest of the selector rules
// that match it, or else its app's rule, so that adding a rule for some series can also keep them longer.
//
// A rule cuts at the end of a period, and a pass takes only the series that are posted for what has expired since the last one.
// It learns of late points from the metadata topic. So a pass in which no period has ended reads no series.
//
// Every server follows the Rules and serves them, and one in the deployment runs an Enforcer.
package retention

import (
	"cmp"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/common/model"

	"github.com/weftdb/weft/internal/base/wait"
	"github.com/weftdb/weft/internal/cluster/control"
	"github.com/weftdb/weft/internal/wire/contract"
	"github.com/weftdb/weft/proto"
)

// wholeApp stands for the selector in an app's own rule.
const wholeApp = ""

// appRules holds how long one app keeps points, by selector.
type appRules map[string]time.Duration

// ordered returns the selectors in the order in which they claim series: those that keep longest first, and wholeApp last.
func (rs appRules) ordered() []string {
	var selectors []string
	for selector := range rs {
		if selector != wholeApp {
			selectors = append(selectors, selector)
		}
	}
	slices.SortFunc(selectors, func(a, b string) int { return cmp.Or(cmp.Compare(rs[b], rs[a]), cmp.Compare(a, b)) })
	if _, has := rs[wholeApp]; has {
		selectors = append(selectors, wholeApp)
	}
	return selectors
}

func (rs appRules) list() []contract.RetentionRule {
	all := []contract.RetentionRule{}
	for _, selector := range rs.ordered() {
		all = append(all, contract.RetentionRule{Selector: selector, Keep: model.Duration(rs[selector]).String()})
	}
	return all
}

// hasSelectors reports whether there is a rule beside the app's own.
func (rs appRules) hasSelectors() bool {
	_, hasOwn := rs[wholeApp]
	return len(rs) > 1 || (len(rs) == 1 && !hasOwn)
}

// set replaces a rule, or with a keep of 0 removes it.
func (rs appRules) set(selector string, keep time.Duration) {
	if keep == 0 {
		delete(rs, selector)
		return
	}
	rs[selector] = keep
}

// Rules is the rules of every app. It is safe for concurrent use.
type Rules struct {
	changed wait.Signal

	mu    sync.Mutex // guards byApp
	byApp map[string]appRules
}

// NewRules returns rules that follow the topic, which must not be running yet.
func NewRules(topic *control.Topic) *Rules {
	r := &Rules{byApp: map[string]appRules{}}
	topic.Subscribe(r.apply)
	return r
}

func (r *Rules) apply(_ int64, c *proto.Control) error {
	rule := c.Retention
	if rule == nil {
		return nil
	}
	defer r.changed.Notify()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byApp[rule.App] == nil {
		r.byApp[rule.App] = appRules{}
	}
	r.byApp[rule.App].set(rule.Selector, time.Duration(rule.Keep)*time.Millisecond)
	return nil
}

// apps returns, sorted, the apps that have ever had a rule.
func (r *Rules) apps() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Sorted(maps.Keys(r.byApp))
}

// of returns a copy of an app's rules, which the caller may change.
func (r *Rules) of(app string) appRules {
	r.mu.Lock()
	defer r.mu.Unlock()
	copied := appRules{}
	maps.Copy(copied, r.byApp[app])
	return copied
}
