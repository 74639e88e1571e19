package validate

import (
	"fmt"

	"golang.org/x/sync/errgroup"

	"github.com/crease/crease/validate/specimen"
)

// specimen is the source of sample i of a kind, and its name. It does not depend
// on how many samples there are, so the seed alone replays a failure.
func (s *session) specimen(i, kind int) (specimen.Source, string) {
	return specimen.New(s.Seed, uint64(i)<<8|uint64(kind)), fmt.Sprintf("%s network %d", specimen.Kinds()[kind].Name, i)
}

// inParallel is for the rational references, which take most of the time.
func inParallel[Q, A any](s *session, questions []Q, answer func(Q) A) []A {
	answers := make([]A, len(questions))
	var group errgroup.Group
	group.SetLimit(max(1, s.Threads))
	for i, q := range questions {
		group.Go(func() error {
			answers[i] = answer(q)
			return nil
		})
	}
	_ = group.Wait() // none fails
	return answers
}
