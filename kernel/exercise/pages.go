package exercise

import "os"

// pages lends out regions of memory that have an inaccessible page at each end,
// and keeps them for the next trial, as mapping is slow.
type pages struct {
	regions []region
	lent    int
}

type region struct {
	usable  []byte
	release func()
}

// take lends a region of at least size bytes.
func (p *pages) take(size int) []byte {
	if p.lent == len(p.regions) {
		p.regions = append(p.regions, region{release: func() {}})
	}
	r := &p.regions[p.lent]
	p.lent++
	if len(r.usable) < size {
		page := os.Getpagesize()
		larger := guarded((2*size/page+1)*page, page)
		r.release()
		*r = larger
	}
	return r.usable
}

func (p *pages) reset() { p.lent = 0 }

func (p *pages) release() {
	for _, r := range p.regions {
		r.release()
	}
}
