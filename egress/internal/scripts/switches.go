package scripts

import (
	"context"

	"github.com/weftdb/weft/internal/access/limits"
)

// TurnOff implements warpscript.Switcher.
func (s *storage) TurnOff(ctx context.Context, action, reason string) error {
	if err := s.limits.TurnOff(ctx, limits.Action(action), reason); err != nil {
		return err
	}
	s.logger.Warn("a script has turned an action off for every app", "action", action)
	return nil
}

// TurnOn implements warpscript.Switcher.
func (s *storage) TurnOn(ctx context.Context, action string) error {
	if err := s.limits.TurnOn(ctx, limits.Action(action)); err != nil {
		return err
	}
	s.logger.Info("a script has turned an action on", "action", action)
	return nil
}
