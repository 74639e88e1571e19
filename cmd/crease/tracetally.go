package main

import (
	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/stat"
)

// traceTally sums over segments, in their order.
type traceTally struct {
	job                                       chord.Job
	segments, fallbacks, totalKinks           uint64
	switches                                  []stat.Moments
	breakpoints, kinks, regions, classChanges stat.Moments
	attribution                               []traceAttribution
}

// traceAttribution shares the change in one output among the inputs.
type traceAttribution struct {
	Output int      `json:"output"`
	Change number   `json:"change"`
	Inputs []number `json:"inputs"`
}

// traceSummary is the "summary" of the JSON document.
type traceSummary struct {
	Segments       uint64      `json:"segments"`
	Partial        bool        `json:"partial"`
	Switches       []statistic `json:"switches"`
	Breakpoints    statistic   `json:"breakpoints"`
	Kinks          statistic   `json:"kinks"`
	Regions        statistic   `json:"regions"`
	TotalKinks     uint64      `json:"total_kinks"`
	ExactFallbacks uint64      `json:"exact_fallbacks"`
	ClassChanges   *statistic  `json:"class_changes,omitempty"`
	// Attribution sums over the segments: for a path, it is that of the whole.
	Attribution []traceAttribution `json:"attribution,omitempty"`
}

func newTraceTally(net *network.Network, job chord.Job) *traceTally {
	t := &traceTally{job: job, switches: make([]stat.Moments, len(net.Hidden()))}
	for _, k := range job.Attribute {
		t.attribution = append(t.attribution, traceAttribution{Output: k, Inputs: make([]number, net.Dim())})
	}
	return t
}

func (t *traceTally) add(r *chord.Report) {
	t.segments++
	if r.Exact {
		t.fallbacks++
	}
	for l, n := range r.Switches {
		t.switches[l].Add(uint64(n))
	}
	t.totalKinks += uint64(r.Kinks)
	t.breakpoints.Add(uint64(r.Breakpoints))
	t.kinks.Add(uint64(r.Kinks))
	t.regions.Add(uint64(r.Kinks) + 1)
	t.classChanges.Add(uint64(len(r.ClassChanges)))
	for n, shares := range r.Attribution {
		sum := &t.attribution[n]
		sum.Change += number(r.End[sum.Output] - r.Start[sum.Output])
		for i, share := range shares {
			sum.Inputs[i] += number(share)
		}
	}
}

func (t *traceTally) summary(partial bool) traceSummary {
	s := traceSummary{
		Segments: t.segments, Partial: partial, Switches: []statistic{},
		Breakpoints: measured(t.breakpoints.Summary()), Kinks: measured(t.kinks.Summary()), Regions: measured(t.regions.Summary()),
		TotalKinks: t.totalKinks, ExactFallbacks: t.fallbacks, Attribution: t.attribution,
	}
	for _, layer := range t.switches {
		s.Switches = append(s.Switches, measured(layer.Summary()))
	}
	if t.job.Classes {
		s.ClassChanges = new(measured(t.classChanges.Summary()))
	}
	return s
}
