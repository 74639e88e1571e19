package main

import (
	"fmt"
	"math"
	"slices"

	"github.com/crease/crease/cmd/internal/picture"
	"github.com/crease/crease/cmd/internal/table"
	"github.com/crease/crease/engine/chord"
	"github.com/crease/crease/engine/network"
)

// traceFiles writes the tables and the picture of trace. Each is nil unless asked for.
type traceFiles struct {
	flags            *traceFlags
	attributed       []int
	segments, events *table.Writer
	plot             *picture.TraceData
}

func newTraceFiles(f *traceFlags, net *network.Network, job chord.Job) (files *traceFiles, err error) {
	files = &traceFiles{flags: f, attributed: job.Attribute}
	if f.out != "" {
		if files.segments, err = table.Create(f.out, files.segmentColumns(net)); err != nil {
			return nil, err
		}
	}
	if f.eventsOut != "" {
		files.events, err = table.Create(f.eventsOut, slices.Concat(
			table.Columns(table.Int, "segment"), table.Columns(table.Float, "t"),
			table.Columns(table.Int, "layer", "neuron"), table.Columns(table.Bool, "kink")))
		if err != nil {
			files.discard()
			return nil, err
		}
	}
	return files, nil
}

func (f *traceFiles) segmentColumns(net *network.Network) []table.Column {
	columns := slices.Concat(table.Columns(table.Int, "segment"), table.Columns(table.Float, "length"),
		table.Numbered(table.Int, "switches_", 1, len(net.Hidden())), table.Columns(table.Int, "breakpoints", "kinks", "regions"))
	if f.flags.classes {
		columns = slices.Concat(columns, table.Columns(table.Int, "class_start", "class_end", "class_changes"), table.Columns(table.Float, "first_class_change"))
	}
	for _, k := range f.attributed {
		columns = append(columns, table.Numbered(table.Float, "change_", k, 1)...)
		columns = append(columns, table.Numbered(table.Float, fmt.Sprintf("attribution_%d_", k), 0, net.Dim())...)
	}
	if f.flags.ends {
		columns = slices.Concat(columns, table.Numbered(table.Float, "from_", 0, net.Dim()), table.Numbered(table.Float, "to_", 0, net.Dim()))
	}
	return columns
}

func (f *traceFiles) add(r *chord.Report) error {
	if f.flags.plot != "" {
		if r.Index > 0 {
			return errPlotsOne
		}
		f.plot = traceData(r)
	}
	if f.events != nil {
		for _, e := range r.Events {
			f.events.Int(int(r.Index))
			f.events.Float(e.T)
			f.events.Int(e.Layer, e.Neuron)
			f.events.Bool(e.Kink)
			if err := f.events.EndRow(); err != nil {
				return err
			}
		}
	}
	if f.segments == nil {
		return nil
	}
	return f.addSegment(r)
}

func (f *traceFiles) addSegment(r *chord.Report) error {
	w := f.segments
	w.Int(int(r.Index))
	w.Float(r.Length())
	w.Int(r.Switches...)
	w.Int(r.Breakpoints, r.Kinks, r.Kinks+1)
	if f.flags.classes {
		last, first := r.Class, math.NaN()
		if n := len(r.ClassChanges); n > 0 {
			last, first = r.ClassChanges[n-1].To, r.ClassChanges[0].T
		}
		w.Int(r.Class, last, len(r.ClassChanges))
		w.Float(first)
	}
	for n, k := range f.attributed {
		w.Float(r.End[k] - r.Start[k])
		w.Float(r.Attribution[n]...)
	}
	if f.flags.ends {
		w.Float(r.P...)
		w.Float(r.Q...)
	}
	return w.EndRow()
}

// traceData copies what the picture needs, as a report does not last.
func traceData(r *chord.Report) *picture.TraceData {
	data := &picture.TraceData{T: slices.Clone(r.T), Layers: len(r.Switches)}
	data.Outputs = slices.Collect(slices.Chunk(slices.Concat(r.Outputs...), len(r.Start)))
	for _, e := range r.Events {
		data.Switches = append(data.Switches, picture.Switch{T: e.T, Layer: e.Layer, Kink: e.Kink})
	}
	for _, c := range r.ClassChanges {
		data.ClassChanges = append(data.ClassChanges, c.T)
	}
	return data
}

func (f *traceFiles) tables() []*table.Writer {
	return slices.DeleteFunc([]*table.Writer{f.segments, f.events}, func(w *table.Writer) bool { return w == nil })
}

func (f *traceFiles) commit() error {
	for _, w := range f.tables() {
		if err := w.Commit(); err != nil {
			return err
		}
	}
	if f.plot == nil {
		return nil
	}
	return picture.Trace(*f.plot).Save(f.flags.plot)
}

func (f *traceFiles) discard() {
	for _, w := range f.tables() {
		w.Discard()
	}
}

// unsaved ends the message of an interrupted run.
func (f *traceFiles) unsaved() string {
	if f.flags.out+f.flags.eventsOut+f.flags.plot == "" {
		return ""
	}
	return "; no file was written"
}
