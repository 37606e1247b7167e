package limits

import (
	"context"

	"github.com/weftdb/weft/internal/base/fault"
	"github.com/weftdb/weft/internal/storage/format"
	"github.com/weftdb/weft/proto"
)

// maxReasonBytes bounds the reason for which an action is turned off.
const maxReasonBytes = 1024

// Action is a kind of change that can be turned off for all apps at once, as for maintenance. Its text is stored.
type Action string

// The actions.
const (
	Update Action = "update"
	Meta   Action = "meta"
	Delete Action = "delete"
)

// TurnOff has every daemon refuse an action with a reason, until TurnOn. That outlasts a restart, but is not restored from a backup.
func (ls *Limits) TurnOff(ctx context.Context, action Action, reason string) error {
	if len(reason) > maxReasonBytes {
		return fault.Invalid.Errorf("the reason has %d bytes; the limit is %d", len(reason), maxReasonBytes)
	}
	if err := ls.format.Require(format.Two, "turning changes off"); err != nil {
		return err
	}
	return ls.topic.Publish(ctx, &proto.Control{Turned: &proto.Turned{Action: string(action), OffFor: &reason}})
}

// TurnOn undoes TurnOff. It does nothing if the action is on.
func (ls *Limits) TurnOn(ctx context.Context, action Action) error {
	if _, err := ls.topic.CatchUpPartly(ctx); err != nil {
		return err
	}
	if isOn := ls.CheckOn(action) == nil; isOn {
		return nil
	}
	return ls.topic.Publish(ctx, &proto.Control{Turned: &proto.Turned{Action: string(action)}})
}

// CheckOn refuses an action that is turned off, with the reason.
func (ls *Limits) CheckOn(action Action) error {
	ls.mu.RLock()
	defer ls.mu.RUnlock()
	if reason, off := ls.offFor[action]; off {
		return fault.Forbidden.Errorf("%s is turned off: %s", action, reason)
	}
	return nil
}

// TurnedOff returns the refusal of each action that is turned off.
func (ls *Limits) TurnedOff() (refusals []error) {
	for _, action := range []Action{Update, Meta, Delete} {
		if err := ls.CheckOn(action); err != nil {
			refusals = append(refusals, err)
		}
	}
	return refusals
}

func (ls *Limits) applyTurned(_ int64, c *proto.Control) error {
	if c.Turned == nil {
		return nil
	}
	ls.mu.Lock()
	defer ls.mu.Unlock()
	if c.Turned.OffFor == nil {
		delete(ls.offFor, Action(c.Turned.Action))
		return nil
	}
	ls.offFor[Action(c.Turned.Action)] = *c.Turned.OffFor
	return nil
}
