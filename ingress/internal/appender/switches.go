package appender

import (
	"github.com/weftdb/weft/internal/access/limits"
	"github.com/weftdb/weft/internal/base/fault"
)

// checkOn refuses a write of a kind that is turned off. A restore is never refused.
func (w *Write) checkOn() error {
	switch {
	case w.options.Protocol == restored:
		return nil
	case w.options.OnlyAttributes:
		return w.appender.checkOn(limits.Meta)
	}
	err := w.appender.checkOn(limits.Update)
	if err != nil && w.options.Partial { // its client would discard the batch for a 4xx, and keeps it for 503
		return fault.Unavailable.Errorf("%s", err.Error())
	}
	return err
}
