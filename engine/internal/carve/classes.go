package carve

import (
	"encoding/binary"
	"math"
	"slices"

	"github.com/crease/crease/engine/network"
)

// class is one that can be predicted, and the output that scores it. Output −1
// is the constant 0, with which a single output competes.
type class struct{ number, output int }

// distinctClasses leaves out those that copy an earlier one, and so never win.
func distinctClasses(head network.Layer) (classes []class) {
	if head.Width() == 1 {
		return []class{{0, -1}, {1, 0}}
	}
	seen := map[string]bool{}
	for j, bias := range head.Bias {
		row, _ := binary.Append(nil, binary.LittleEndian, append(slices.Clone(head.Row(j)), bias)) // floats always encode
		if !seen[string(row)] {
			seen[string(row)], classes = true, append(classes, class{j, j})
		}
	}
	return classes
}

// lead sets a line to one class's score less a rival's.
func (s *state) lead(c, rival class, to *line) {
	*to = line{noise: 2 * s.noise, id: lineID{int32(s.index), int32(c.output), int32(rival.output)}}
	if j := c.output; j >= 0 {
		to.a, to.b, to.c = s.maps[j], s.maps[s.stride+j], s.maps[2*s.stride+j]
	}
	if j := rival.output; j >= 0 {
		to.a, to.b, to.c = to.a-s.maps[j], to.b-s.maps[s.stride+j], to.c-s.maps[2*s.stride+j]
	}
	to.steepness = math.Abs(to.a) + math.Abs(to.b)
}

// findRegions divides the cell by class, and reports whether any classes tie on
// a side of a region.
func (w *walker) findRegions(polygon []corner, depth int) (ties bool) {
	s := w.head
	w.cell.Regions, w.outlines = w.cell.Regions[:0], w.outlines[:0]
	contenders := w.contenders(s, polygon)
	if len(contenders) > 1 {
		w.updatePattern() // for the keys of ties
	} else if w.TiesOnly {
		return false
	}
	for _, c := range contenders {
		region := w.clip(s, polygon, c, contenders, depth)
		if region == nil {
			continue
		}
		start := len(w.outlines)
		w.outlines = w.appendVertices(w.outlines, region)
		vertices := w.outlines[start:]
		w.cell.Regions = append(w.cell.Regions, Region{c.number, vertices})
		for _, rival := range contenders {
			if rival != c {
				ties = w.noteTies(s, region, vertices, c, rival) || ties
			}
		}
	}
	return ties
}

// contenders lists the classes that do not clearly lose, all over the polygon,
// to the one that leads at its first corner. Mostly that leaves only the leader.
func (w *walker) contenders(s *state, polygon []corner) []class {
	var l line
	best := w.classes[0]
	for _, c := range w.classes[1:] {
		if s.lead(c, best, &l); l.at(&polygon[0]) > 0 {
			best = c
		}
	}
	w.shortlist = w.shortlist[:0]
	for _, c := range w.classes {
		s.lead(best, c, &l)
		for i := range polygon {
			if c == best || !(l.at(&polygon[i]) > 2*s.margin) {
				w.shortlist = append(w.shortlist, c)
				break
			}
		}
	}
	return w.shortlist
}

func (l *line) at(c *corner) float64 { return float64(l.a*c.X) + float64(l.b*c.Y) + l.c }

// clip returns the part of the polygon where class c wins, or nil.
func (w *walker) clip(s *state, polygon []corner, c class, rivals []class, depth int) []corner {
	for _, rival := range rivals {
		if rival == c {
			continue
		}
		w.reserve(depth, len(polygon))
		s.lead(c, rival, &w.lines[depth])
		switch ahead, trailing := w.compare(s, polygon, &w.lines[depth]); {
		case ahead && trailing:
			var parts [2]part
			if !w.split(s, polygon, 0, 0, depth, &parts) {
				return nil
			}
			polygon, depth = parts[0].corners, depth+1
		case trailing, !ahead && rival.number < c.number:
			return nil
		}
	}
	return polygon
}

// compare gives the corners a lead's signs, in bit 0, and says which occur.
func (w *walker) compare(s *state, polygon []corner, l *line) (positive, negative bool) {
	arriving := polygon[len(polygon)-1].Side
	for i := range polygon {
		c := &polygon[i]
		z := l.at(c)
		sign := int(math.Copysign(1, z))
		if !(math.Abs(z) > 2*s.margin) {
			sign = w.sign(l, &w.lines[lineAlong(arriving)], &w.lines[lineAlong(c.Side)])
		}
		c.Positive, c.Negative, arriving = 0, 0, c.Side
		setSign(c, 1, sign)
		positive, negative = positive || sign > 0, negative || sign < 0
	}
	return positive, negative
}

// noteTies adds a rival to the keys of the region's sides along which it ties.
// The region across such a side finds the same classes tied, and so the same key.
func (w *walker) noteTies(s *state, region []corner, vertices []Vertex, c, rival class) (found bool) {
	var l line
	s.lead(c, rival, &l)
	w.compare(s, region, &l)
	for i := range region {
		from, to := &region[i], &region[following(i, len(region))]
		if onBox(from.Side) || from.Positive|to.Positive != 0 {
			continue
		}
		if vertices[i].Key == 0 {
			vertices[i].Key = w.sideKey(from) ^ key(classKey, c.number)
		}
		vertices[i].Key ^= key(classKey, rival.number)
		found = true
	}
	return found
}
