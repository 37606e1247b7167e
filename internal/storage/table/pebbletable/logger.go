package pebbletable

import (
	"context"
	"fmt"
	"log/slog"
)

// LevelFatal is the level of the last thing logged before Pebble ends the process.
const LevelFatal = slog.LevelError + 4

type pebbleLogger struct{ *slog.Logger }

func (l pebbleLogger) Infof(format string, args ...any)  { l.Debug(fmt.Sprintf(format, args...)) }
func (l pebbleLogger) Errorf(format string, args ...any) { l.Error(fmt.Sprintf(format, args...)) }

// Fatalf must not return. What the table loses with the process is still in the log.
func (l pebbleLogger) Fatalf(format string, args ...any) {
	l.Log(context.Background(), LevelFatal, "the table cannot go on; start the server again", "error", fmt.Sprintf(format, args...))
	panic(fmt.Sprintf(format, args...))
}
