package exercise

import (
	"bytes"
	"fmt"
	"math"
	"reflect"
	"runtime/debug"

	"github.com/crease/crease/kernel"
)

// AtEnd is the offset that puts every slice's end against an inaccessible page.
// Offset 0 puts its start against one, and those between cover a cache line.
const AtEnd = 16

// band is what surrounds a slice, to show stray writes.
var band = bytes.Repeat([]byte{0xA5}, 512)

// Trial fixes the operands of one call.
type Trial struct {
	Seed         uint64
	Size, Offset int
	Special      bool
}

func (t Trial) String() string {
	return fmt.Sprintf("size %d, offset %d, special values %t, seed %d", t.Size, t.Offset, t.Special, t.Seed)
}

// Trials lists every size at every offset, with and without special values.
// When quick, each size gets one offset, and every other one is a guard page.
func (k Kernel) Trials(seed uint64, quick bool) []Trial {
	var trials []Trial
	for size := range k.MaxSize + 1 {
		if quick {
			offset := [...]int{AtEnd, size / 4 % AtEnd, 0, size / 4 % AtEnd}[size%4]
			trials = append(trials, Trial{seed, size, offset, size%3 == 2})
			continue
		}
		for offset := range AtEnd + 1 {
			trials = append(trials, Trial{seed, size, offset, false}, Trial{seed, size, offset, true})
		}
	}
	return trials
}

// Check runs each trial on set and on the twin, and reports the first in which
// they differ, or either touches memory outside its operands.
func (k Kernel) Check(set kernel.Set, trials []Trial) error {
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))
	var memory pages
	defer memory.release()
	for _, trial := range trials {
		memory.reset()
		if err := k.compare(set, trial, &memory); err != nil {
			return fmt.Errorf("%s on %s, %s: %w", k.Name, set, trial, err)
		}
	}
	return nil
}

func (k Kernel) compare(set kernel.Set, trial Trial, memory *pages) error {
	want, err := k.run(kernel.Generic, trial, memory)
	if err != nil {
		return fmt.Errorf("the twin %w", err)
	}
	got, err := k.run(set, trial, memory)
	if err != nil {
		return fmt.Errorf("it %w", err)
	}
	for i, g := range got.slices {
		if w := want.slices[i]; !g.scratch && !bytes.Equal(g.bytes, w.bytes) {
			if d := difference(g.values, w.values); d != "" {
				return fmt.Errorf("operand %d%s", i, d)
			}
		}
	}
	if d := difference(reflect.ValueOf(got.kept), reflect.ValueOf(want.kept)); d != "" {
		return fmt.Errorf("result%s", d)
	}
	return nil
}

func (k Kernel) run(set kernel.Set, trial Trial, memory *pages) (o *Operands, err error) {
	defer func() {
		switch fault := recover().(type) {
		case nil:
		case interface{ Addr() uintptr }:
			err = fmt.Errorf("touched the inaccessible address %#x", fault.Addr())
		default:
			err = fmt.Errorf("panicked: %v", fault)
		}
	}()
	o = newOperands(trial, memory)
	k.Build(o, trial.Size)(set)
	for i, s := range o.slices {
		if !bytes.HasPrefix(band, s.before) || !bytes.HasPrefix(band, s.after) {
			return nil, fmt.Errorf("wrote outside operand %d", i)
		}
	}
	return o, nil
}

// difference says where two values first differ, or is empty. Floats are
// compared by their bits, except that all NaNs are alike.
func difference(got, want reflect.Value) string {
	switch got.Kind() {
	case reflect.Interface:
		return difference(got.Elem(), want.Elem())
	case reflect.Slice, reflect.Array:
		if got.Len() != want.Len() {
			return fmt.Sprintf(" has %d values, but the twin gives %d", got.Len(), want.Len())
		}
		for i := range got.Len() {
			if d := difference(got.Index(i), want.Index(i)); d != "" {
				return fmt.Sprintf("[%d]%s", i, d)
			}
		}
		return ""
	case reflect.Struct:
		for i := range got.NumField() {
			if d := difference(got.Field(i), want.Field(i)); d != "" {
				return "." + got.Type().Field(i).Name + d
			}
		}
		return ""
	case reflect.Float32, reflect.Float64:
		g, w := got.Float(), want.Float()
		if math.Float64bits(g) == math.Float64bits(w) || math.IsNaN(g) && math.IsNaN(w) {
			return ""
		}
	default:
		if got.Equal(want) {
			return ""
		}
	}
	return fmt.Sprintf(" is %v, but the twin gives %v", got, want)
}
