package tally

import (
	"slices"
	"sort"
)

// Chunk is the tally of one block.
type Chunk struct {
	Span
	Tally *Tally
}

// Set holds disjoint chunks in rising order, each as large as it can be.
type Set []Chunk

// Add takes a copy of a block's tally, and counts no network twice.
func (s *Set) Add(block Span, t *Tally) {
	chunks := *s
	i := sort.Search(len(chunks), func(i int) bool { return chunks[i].End > block.First })
	if i < len(chunks) && chunks[i].First <= block.First && block.End <= chunks[i].End {
		return
	}
	inside := sort.Search(len(chunks)-i, func(k int) bool { return chunks[i+k].First >= block.End })
	chunks = slices.Replace(chunks, i, i+inside, Chunk{block, new(Tally)})
	chunks[i].Tally.Merge(t)
	for {
		if chunks[i].First&chunks[i].Len() != 0 { // the second half of its parent
			i--
		}
		if i < 0 || i+1 == len(chunks) || !halves(chunks[i].Span, chunks[i+1].Span) {
			break
		}
		chunks[i].End = chunks[i+1].End
		chunks[i].Tally.Merge(chunks[i+1].Tally)
		chunks = slices.Delete(chunks, i+1, i+2)
	}
	*s = chunks
}

func halves(a, b Span) bool {
	return a.End == b.First && a.Len() == b.Len() && Span{a.First, b.End}.IsBlock()
}

// Spans lists the networks held.
func (s Set) Spans() []Span {
	var spans []Span
	for _, chunk := range s {
		spans = appendSpan(spans, chunk.Span)
	}
	return spans
}

// Sum is the tally of all networks held.
func (s Set) Sum() *Tally {
	sum := new(Tally)
	for _, chunk := range s {
		sum.Merge(chunk.Tally)
	}
	return sum
}
