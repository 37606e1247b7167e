package service

import (
	"errors"
	"fmt"
)

// Shard is the partitions whose series a Directory holds: those that leave Index when divided by Of.
// It implements pflag.Value, written from 1: 2/3 is the second of three.
type Shard struct{ Index, Of int32 }

// Holds reports whether a partition is in the shard.
func (s Shard) Holds(partition int32) bool { return partition%s.Of == s.Index }

func (s Shard) String() string { return fmt.Sprintf("%d/%d", s.Index+1, s.Of) }

// Set reads a shard.
func (s *Shard) Set(text string) error {
	var number int32
	_, err := fmt.Sscanf(text, "%d/%d", &number, &s.Of)
	s.Index = number - 1
	if err != nil || number < 1 || number > s.Of || s.String() != text {
		return errors.New("want a shard such as 1/2 or 2/2")
	}
	return nil
}

// Type names the value in help texts.
func (*Shard) Type() string { return "I/N" }
