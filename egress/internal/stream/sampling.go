package stream

import (
	"github.com/weftdb/weft/egress/internal/format"
	"github.com/weftdb/weft/internal/query/sample"
	"github.com/weftdb/weft/internal/storage/record"
	"github.com/weftdb/weft/pkg/gts"
)

// samplingStage passes on the points of each series that the options pick.
type samplingStage struct {
	options *sample.Options
	next    format.Writer
	// blocks is next, if that takes whole blocks.
	blocks format.BlockWriter

	begun   bool
	sampler sample.Sampler
	point   gts.Point // working memory
	// err is the first error of next, which a sampler cannot pass back.
	err error
}

func newSamplingStage(options *sample.Options, next format.Writer) *samplingStage {
	blocks, _ := next.(format.BlockWriter)
	return &samplingStage{options: options, next: next, blocks: blocks}
}

func (s *samplingStage) begin(series *record.Series) {
	s.begun = true
	s.sampler = s.options.Sampler(s.pass)
	s.next.Begin(series)
}

func (s *samplingStage) pass(p *gts.Point) {
	if s.err == nil {
		s.err = s.next.Point(p)
	}
}

// addBoundary takes the points after the range, which go out before all others, and the oldest first.
func (s *samplingStage) addBoundary(points *gts.Points) error {
	for i := range points.Len() {
		points.Get(i, &s.point)
		s.sampler.Add(&s.point)
	}
	return s.err
}

// addBlock takes points that are older than those before them, and reports whether still older ones are wanted.
func (s *samplingStage) addBlock(block gts.Points) (more bool, err error) {
	if err := s.passAll(s.sampler.TakeAll(&block)); err != nil {
		return false, err
	}
	more = s.sampler.AddBlock(&block)
	return more, s.err
}

// passAll passes points on from the last backwards.
func (s *samplingStage) passAll(points gts.Points) error {
	if s.blocks != nil {
		return s.blocks.Block(points)
	}
	for i := points.Len() - 1; i >= 0; i-- {
		points.Get(i, &s.point)
		if err := s.next.Point(&s.point); err != nil {
			return err
		}
	}
	return nil
}

// end ends the series that was begun, if there is one.
func (s *samplingStage) end() error {
	if !s.begun {
		return nil
	}
	s.begun = false
	s.sampler.Finish()
	if s.err != nil {
		return s.err
	}
	return s.next.End()
}
