package spool

import (
	"github.com/weftdb/weft/ingress/internal/chunk"
	"github.com/weftdb/weft/ingress/internal/names"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/proto"
)

func encodeChunk(c *chunk.Chunk) *proto.Spooled {
	var spooled proto.Spooled
	for _, part := range c.Parts() {
		spooled.Partitions = append(spooled.Partitions, encodePart(part))
	}
	return &spooled
}

func encodePart(part *chunk.Part) *proto.SpooledPartition {
	out := &proto.SpooledPartition{Partition: part.Partition, Points: part.Points.Payload}

	listing := record.Metadata{Changes: part.Changes}
	spans := part.SpansByName()
	for _, u := range names.Joined(part.Uses) {
		listing.Announced = append(listing.Announced, u.Announcement(spans[u.Name]))
		out.Keys = append(out.Keys, u.Name.Key)
	}
	out.Listing = listing.Listing()

	var steps record.Metadata
	for _, step := range part.Steps {
		steps.Changes = append(steps.Changes, step.Change)
		out.StepsFrom = append(out.StepsFrom, int32(step.From))
	}
	out.Steps = steps.Listing()
	return out
}

// decodePart is the inverse of encodePart. It trusts its input, which this process has sealed.
func decodePart(in *proto.SpooledPartition, part *chunk.Part, cache *names.Cache) error {
	part.Points.Payload = in.Points

	listing, err := record.MetadataOf(in.Listing)
	if err != nil {
		return err
	}
	part.Changes = listing.Changes
	for i, a := range listing.Announced {
		n := cache.Get([]byte(in.Keys[i]))
		if n == nil {
			n = &names.Name{Key: in.Keys[i], Labels: a.Labels, LabelsID: a.LabelsID}
		}
		part.Uses = append(part.Uses, names.Use{Name: n, Classes: a.Classes})
		part.Spans = append(part.Spans, a.Span)
	}

	steps, err := record.MetadataOf(in.Steps)
	if err != nil {
		return err
	}
	for i, change := range steps.Changes {
		part.Steps = append(part.Steps, chunk.Step{From: int(in.StepsFrom[i]), Change: change})
	}
	return nil
}
