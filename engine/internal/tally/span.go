package tally

import "math/bits"

// Span is the networks from First up to, but not including, End.
type Span struct{ First, End uint64 }

// Len is the number of networks.
func (s Span) Len() uint64 { return s.End - s.First }

// Len is the number of networks in disjoint spans.
func Len(spans []Span) uint64 {
	var total uint64
	for _, s := range spans {
		total += s.Len()
	}
	return total
}

// A block is a span whose length is a power of two that divides its start, and
// is at most largestBlock there. Two blocks are nested or disjoint, so any heap
// of them can be counted with no network twice.

// largestBlock allows eight blocks between one power of two and the next. A
// billion networks then take under 200, and none holds over an eighth of a long run.
func largestBlock(first uint64) uint64 { return max(128, floorPower(first)/8) }

func floorPower(n uint64) uint64 { return 1 << bits.Len64(n) >> 1 }

// IsBlock tells whether the span is a block.
func (s Span) IsBlock() bool { return s.First < s.End && s.Block(s.Len()) == s }

// Block is the longest block of at most limit networks that starts the span.
func (s Span) Block(limit uint64) Span {
	size := floorPower(min(s.Len(), limit, largestBlock(s.First)))
	if s.First > 0 {
		size = min(size, s.First&-s.First)
	}
	return Span{s.First, s.First + size}
}

// IsBoundary tells whether no block crosses n, so that the tally of the first n
// networks can be had from any blocks that cover them.
func IsBoundary(n uint64) bool { return n > 0 && n%largestBlock(n) == 0 }

// NextBoundary is the least boundary above n.
func NextBoundary(n uint64) uint64 { return (n/largestBlock(n) + 1) * largestBlock(n) }

// Share is one shard's part of the first n networks, in rising order. Networks
// are dealt in rounds of slowly growing hands. Only the last round depends on n,
// so a shard keeps its networks when a run is extended.
func Share(n uint64, shard, shards int) []Span {
	i, hands := uint64(shard), uint64(shards)
	var spans []Span
	for start := uint64(0); start < n; {
		round := min(hands*max(1, floorPower(start/hands)/4), n-start)
		each, extra := round/hands, round%hands
		spans = appendSpan(spans, Span{start + i*each + min(i, extra), start + (i+1)*each + min(i+1, extra)})
		start += round
	}
	return spans
}

// Subtract is what remains of spans without held. Both are disjoint and rising.
func Subtract(spans, held []Span) []Span {
	var rest []Span
	for _, s := range spans {
		for len(held) > 0 && held[0].End <= s.First {
			held = held[1:]
		}
		for _, h := range held {
			if h.First >= s.End {
				break
			}
			rest = appendSpan(rest, Span{s.First, h.First})
			s.First = h.End
		}
		rest = appendSpan(rest, s)
	}
	return rest
}

// appendSpan drops an empty span, and joins one that continues the last.
func appendSpan(spans []Span, s Span) []Span {
	switch last := len(spans) - 1; {
	case s.First >= s.End:
	case last >= 0 && spans[last].End == s.First:
		spans[last].End = s.End
	default:
		spans = append(spans, s)
	}
	return spans
}
