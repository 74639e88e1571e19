package spectral

// coarsen merges the nodes into connected groups of four or more (or one group
// of all), and returns each node's group with the graph of the groups.
func (l *Laplacian) coarsen() (group []int32, coarse *Laplacian) {
	group, count := l.pair()
	coarse = l.contract(group, count)
	if count == 1 {
		return group, coarse
	}
	second, count := coarse.pair()
	for i, g := range group {
		group[i] = second[g]
	}
	return group, coarse.contract(second, count)
}

// pair matches each node with the free neighbour to which it is most strongly
// tied. A node with no such neighbour joins the group that it is most tied to.
func (l *Laplacian) pair() (group []int32, count int) {
	const (
		free = -1
		// An edge much lighter than a node's heaviest is likely a bottleneck,
		// which the coarse graph must keep.
		weakShare = 0.25
	)
	group = make([]int32, l.size())
	for i := range group {
		group[i] = free
	}
	for i := range group {
		if group[i] != free {
			continue
		}
		neighbour, weight := l.edges(i)
		var strongest, partner int32
		var strongestWeight, partnerWeight float32
		for k, j := range neighbour {
			if weight[k] > strongestWeight {
				strongest, strongestWeight = j, weight[k]
			}
			if group[j] == free && weight[k] > partnerWeight {
				partner, partnerWeight = j, weight[k]
			}
		}
		if partnerWeight < weakShare*strongestWeight {
			group[i] = group[strongest]
			continue
		}
		group[i], group[partner] = int32(count), int32(count)
		count++
	}
	return group, count
}

// contract returns the graph of the groups, in which parallel edges add up.
func (l *Laplacian) contract(group []int32, count int) *Laplacian {
	first, next := make([]int32, count), make([]int32, len(group)) // members, as linked lists
	for g := range first {
		first[g] = -1
	}
	for i, g := range group {
		first[g], next[i] = int32(i), first[g]
	}
	coarse := &Laplacian{start: make([]int32, count+1), degree: make([]float64, count)}
	tie := make([]float64, count)
	for g := range count {
		for i := first[g]; i >= 0; i = next[i] {
			neighbour, weight := l.edges(int(i))
			for k, j := range neighbour {
				other := group[j]
				if int(other) == g {
					continue
				}
				if tie[other] == 0 {
					coarse.neighbour = append(coarse.neighbour, other)
				}
				tie[other] += float64(weight[k])
			}
		}
		for _, other := range coarse.neighbour[coarse.start[g]:] {
			weight := float32(tie[other])
			coarse.weight = append(coarse.weight, weight)
			coarse.degree[g] += float64(weight)
			tie[other] = 0
		}
		coarse.start[g+1] = int32(len(coarse.neighbour))
	}
	return coarse
}
