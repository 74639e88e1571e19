package validate

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/stat"
	"github.com/crease/crease/engine/sweep"
	"github.com/crease/crease/engine/theory"
	"github.com/crease/crease/kernel"
)

// networksPerSample makes even the shortest sweep long enough for its mean to
// be nearly normal.
const networksPerSample = 500

// theory compares sweeps with the exact means at finite width, and a shorter
// one with itself on every set.
func (s *session) theory(ctx context.Context) error {
	same := s.row("digests of sweeps", "the twin's", "sweep", wrong, 0)
	for _, row := range []sweep.Row{
		{Law: network.Law{Widths: []int{2, 2, 2}}, From: []float64{-1}, To: []float64{1}},
		{Law: network.Law{Widths: []int{16, 16}}, From: []float64{-1}, To: []float64{1}},
		{Law: network.Law{Widths: []int{40, 8, 24}, Dim: 3, Init: network.He}, From: []float64{1, 0, -2}, To: []float64{0, 3, 1}},
	} {
		name := fmt.Sprint("widths ", strings.ReplaceAll(strings.Trim(fmt.Sprint(row.Law.Widths), "[]"), " ", ","))
		kernel.Use(kernel.Generic)
		twin, err := s.sweep(ctx, row, 10*s.Samples, 1)
		if err != nil {
			return err
		}
		s.onEachSet(func() {
			got, err := s.sweep(ctx, row, 10*s.Samples, s.Threads)
			if err == nil && got.Digest != twin.Digest {
				err = fmt.Errorf("the digest %s should be %s", got.Digest, twin.Digest)
			}
			same.verdict(name, err)
		})
		kernel.Use(s.Sets[0])
		if err := s.againstTheory(ctx, name, row); err != nil {
			return err
		}
	}
	return nil
}

func (s *session) sweep(ctx context.Context, row sweep.Row, networks, threads int) (sweep.Result, error) {
	row.Networks = uint64(networks)
	results, err := sweep.Run(ctx, sweep.Plan{Seed: s.Seed, Rows: []sweep.Row{row}}, sweep.Options{Threads: threads})
	if err != nil {
		return sweep.Result{}, err
	}
	return results[0], nil
}

func (s *session) againstTheory(ctx context.Context, name string, row sweep.Row) error {
	networks := networksPerSample * s.Samples
	got, err := s.sweep(ctx, row, networks, s.Threads)
	if err != nil {
		return err
	}
	want, err := s.predict(ctx, row.Law, row.From, row.To, theory.Options{Samples: 2 * networks, Seed: s.Seed, Threads: s.Threads})
	if err != nil {
		return err
	}
	means := s.row("means at "+name, "Kac–Rice", "mean", standardErrors, chance)
	gap := func(measured stat.Summary, predicted theory.Value) float64 {
		return (measured.Mean - predicted.Finite) / math.Hypot(measured.Stderr, predicted.Stderr)
	}
	means.observe("the mean kinks", gap(got.Kinks, want.Kinks))
	for l, switches := range got.Switches {
		means.observe(fmt.Sprint("the mean switches of layer ", l+1), gap(switches, want.Switches[l]))
	}
	return nil
}
