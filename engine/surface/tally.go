package surface

import (
	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/stat"
)

// tally holds the counts of some chords, in integers, so their order is immaterial.
type tally struct {
	switches      []stat.Moments
	total, kinks  stat.Moments
	chords, exact int
}

func newTally(depth int) tally { return tally{switches: make([]stat.Moments, depth)} }

func (t *tally) add(traced *chord.Result) {
	total := 0
	for l, switches := range traced.Switches {
		t.switches[l].Add(uint64(switches))
		total += switches
	}
	t.total.Add(uint64(total))
	t.kinks.Add(uint64(traced.Kinks))
	t.chords++
	if traced.Exact {
		t.exact++
	}
}

func (t *tally) merge(other tally) {
	for l, switches := range other.switches {
		t.switches[l].Merge(switches)
	}
	t.total.Merge(other.total)
	t.kinks.Merge(other.kinks)
	t.chords += other.chords
	t.exact += other.exact
}

func (t *tally) result() Result {
	r := Result{Switches: make([]stat.Summary, len(t.switches)), Total: t.total.Summary(), Kinks: t.kinks.Summary(), ExactFallbacks: uint64(t.exact)}
	for l, switches := range t.switches {
		r.Switches[l] = switches.Summary()
	}
	return r
}
