package graph

import (
	"slices"

	"github.com/crease/crease/engine/internal/spectral"
)

// findComponents numbers the components by falling size, then by first node.
func (g *Graph) findComponents() {
	seen := make([]bool, len(g.nodes))
	queue := make([]int32, 0, len(g.nodes))
	var components [][]int32
	for root := range g.nodes {
		if seen[root] {
			continue
		}
		first := len(queue)
		seen[root], queue = true, append(queue, int32(root))
		for next := first; next < len(queue); next++ {
			for _, j := range g.neighbours(int(queue[next])) {
				if !seen[j] {
					seen[j], queue = true, append(queue, j)
				}
			}
		}
		components = append(components, queue[first:])
	}
	slices.SortStableFunc(components, func(a, b []int32) int { return len(b) - len(a) })
	g.component, g.componentSizes = make([]int32, len(g.nodes)), make([]int, len(components))
	for c, members := range components {
		g.componentSizes[c] = len(members)
		for _, i := range members {
			g.component[i] = int32(c)
		}
	}
}

// largestComponent returns the Laplacian of component 0, which must have an edge.
func (g *Graph) largestComponent() *spectral.Laplacian {
	if len(g.componentSizes) == 1 {
		return spectral.New(g.start, g.neighbour)
	}
	renamed := make([]int32, len(g.nodes))
	start, neighbour := []int32{0}, []int32(nil)
	for i, c := range g.component {
		if c == 0 {
			renamed[i] = int32(len(start) - 1)
			neighbour = append(neighbour, g.neighbours(i)...)
			start = append(start, int32(len(neighbour)))
		}
	}
	for k, j := range neighbour {
		neighbour[k] = renamed[j]
	}
	return spectral.New(start, neighbour)
}
