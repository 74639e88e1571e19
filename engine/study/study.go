// Package study measures how training moves a network's switches: it counts
// them on segments within a class, between classes and away from the data,
// before and after training, over many splits of a table and many networks. The
// protocol is that of Özkan and Hirsch; docs/studies.md describes it.
//
// Results are the same on every kernel and for any number of threads.
package study

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/crease/crease/engine/internal/check"
	"github.com/crease/crease/engine/internal/parallel"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/train"
)

// Options adjust how a study runs, and change no result. The zero value is usable.
type Options struct {
	// Threads is the number of goroutines; 0 means one per core.
	Threads int
	// MaxBreakpoints limits a segment and MaxCells a slice; 0 means the default
	// of package chord, and of package graph.
	MaxBreakpoints, MaxCells int
	// Progress, if set, is told how many epochs of all networks are done. Calls
	// never overlap.
	Progress func(done, total uint64)
	// Save, if set, is given each network at each checkpoint, with the
	// standardisation folded in so that it reads the raw features. Calls may
	// overlap, and an error ends the study.
	Save func(split, seed, epoch int, net *network.Network) error
}

// Result holds every measurement of a study.
type Result struct {
	// Law and Design are resolved.
	Law    network.Law
	Design Design
	// Families names the families of segments: "within:CLASS" for each class,
	// then Between and Control.
	Families []string
	// Tracks has an entry for each network that finished, by split and then seed.
	Tracks []Track
	// NoPrediction says why some of their Limits are NaN, and is otherwise empty.
	NoPrediction string
}

// The names of the last two families.
const (
	Between = "between" // from a held-out row to one of another class
	Control = "control" // between two points drawn from N(0, I)
)

// Track follows one network through training.
type Track struct {
	// Split and Seed count from 0. The network is number Split·2³² + Seed of the law.
	Split, Seed int
	// Limits holds the mean switches that infinite width predicts before training,
	// by family and then layer. They are NaN where the theory does not apply.
	Limits [][]float64
	// Checkpoints follow those of the Design.
	Checkpoints []Checkpoint
}

// Checkpoint describes a network at one epoch.
type Checkpoint struct {
	Epoch       int
	Train, Test train.Score
	// Families follow those of the Result.
	Families []Counts
	// Graphs has an entry for each slice.
	Graphs []Graph
}

// Counts holds means over the segments of a family.
type Counts struct {
	// Layers holds each hidden layer's switches, and Switches their sum.
	Layers          []float64
	Switches, Kinks float64
	// Agreeing is the number of segments with as many kinks as switches.
	Agreeing int
}

// Graph describes the exact transition graph of a slice, or the mean of several.
type Graph struct {
	Nodes, Edges, Entropy, Lambda2, MeanKL float64
}

// Run trains networks of the law on the data, which set its Dim and Outputs. The
// published law is network.He. If the context ends the study, Run returns the
// networks that had finished as well as the error.
func Run(ctx context.Context, data train.Data, law network.Law, design Design, o Options) (*Result, error) {
	design, err := design.Resolve()
	if err != nil {
		return nil, err
	}
	if err := cmp.Or(check.Limit(o.MaxBreakpoints, "breakpoints"), check.Limit(o.MaxCells, "cells")); err != nil {
		return nil, err
	}
	if law, err = data.Law(law); err != nil {
		return nil, err
	}
	// A table that some split cannot use should fail before any training.
	for index := range design.Splits {
		training, _, err := divide(data, design, index)
		if err != nil {
			return nil, err
		}
		data.Classes = training.Classes              // named, even if they were not before
		if !design.Exploratory || ctx.Err() != nil { // stratified splits all have the same sizes
			break
		}
	}
	tracks := make([]Track, design.Splits*design.Seeds)
	reasons := make([]string, len(tracks))
	threads := parallel.Threads(o.Threads)
	o.Threads = max(1, threads/len(tracks))
	epochDone := countTo(uint64(len(tracks))*uint64(design.epochs()), o.Progress)
	err = parallel.For(ctx, threads, len(tracks), func(ctx context.Context, _, job int) error {
		split, seed := job/design.Seeds, job%design.Seeds
		t := tracker{law: law, design: design, options: o, epochDone: epochDone}
		track, err := t.follow(ctx, data, split, seed)
		if err != nil && ctx.Err() == nil {
			return fmt.Errorf("split %d, seed %d: %w", split, seed, err)
		}
		tracks[job], reasons[job] = track, t.noPrediction
		return err
	})
	if err != nil && !errors.Is(err, ctx.Err()) {
		return nil, err
	}
	result := &Result{Law: law, Design: design, NoPrediction: cmp.Or(reasons...), Tracks: slices.DeleteFunc(tracks, func(t Track) bool { return t.Checkpoints == nil })}
	for _, class := range data.Classes {
		result.Families = append(result.Families, "within:"+class)
	}
	result.Families = append(result.Families, Between, Control)
	return result, err
}

// countTo returns a Progress for trainers on any goroutine, which adds up their epochs.
func countTo(total uint64, progress func(done, total uint64)) func(_, _ uint64) {
	if progress == nil {
		return nil
	}
	var turn sync.Mutex
	var done uint64
	return func(_, _ uint64) {
		turn.Lock()
		defer turn.Unlock()
		done++
		progress(done, total)
	}
}
