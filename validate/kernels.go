package validate

import (
	"context"
	"slices"

	"github.com/crease/crease/kernel"
)

// thorough is the least number of samples at which each size meets every offset.
const thorough = 20

// kernels compares each kernel with its twin. A set that fails is left out of
// the later checks, where it might hang or crash the engine.
func (s *session) kernels(ctx context.Context) error {
	var failed []kernel.Set
	for _, k := range s.Kernels {
		var row *Row
		trials := k.Trials(s.Seed, s.Samples < thorough)
		for _, set := range s.Sets {
			if set == kernel.Generic || ctx.Err() != nil {
				continue
			}
			if row == nil {
				row = s.row(k.Name, "its twin", "call", wrong, 0)
			}
			row.count(set, len(trials))
			if err := k.Check(set, trials); err != nil {
				row.Worst++
				row.fail("%v", err)
				failed = append(failed, set)
			}
			s.tick()
		}
	}
	s.Sets = slices.DeleteFunc(slices.Clone(s.Sets), func(set kernel.Set) bool { return slices.Contains(failed, set) })
	return nil
}
