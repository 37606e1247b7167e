package log

import "context"

// JoinAlone is Log.Join for a log whose groups have one member each, which owns all of that many partitions.
func JoinAlone(m Member, partitions int32) Group {
	g := soleMember{member: m}
	for p := range partitions {
		g.partitions = append(g.partitions, p)
	}
	m.Assigned(g.partitions)
	return g
}

type soleMember struct {
	member     Member
	partitions []int32
}

func (soleMember) Commit(context.Context, int32, int64) error { return nil }
func (g soleMember) Leave()                                   { g.member.Revoked(g.partitions, true) }
