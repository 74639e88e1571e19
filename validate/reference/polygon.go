package reference

import (
	"math"
	"math/big"
)

type point struct{ x, y *big.Rat }

// String is the same for equal points, and for no others.
func (p point) String() string { return p.x.String() + "," + p.y.String() }

func distance(p, q point) float64 { return math.Hypot(nearest(sub(p.x, q.x)), nearest(sub(p.y, q.y))) }

// form is the function a·x + b·y + c.
type form struct{ a, b, c *big.Rat }

// at is not in lowest terms: mostly only its sign is needed, and reducing it
// would take most of the time. The denominator is positive.
func (f form) at(p point) (numerator, denominator *big.Int) {
	n, d := f.c.Num(), f.c.Denom()
	for _, term := range [][2]*big.Rat{{f.a, p.x}, {f.b, p.y}} {
		below := product(term[0].Denom(), term[1].Denom())
		n = product(n, below)
		n.Add(n, product(d, product(term[0].Num(), term[1].Num())))
		d = product(d, below)
	}
	return n, d
}

func product(a, b *big.Int) *big.Int { return new(big.Int).Mul(a, b) }

func (f form) times(s *big.Rat) form { return form{mul(f.a, s), mul(f.b, s), mul(f.c, s)} }

func (f form) minus(g form) form { return form{sub(f.a, g.a), sub(f.b, g.b), sub(f.c, g.c)} }

// polygon is convex, and lists its corners anticlockwise.
type polygon []point

// split gives the parts where f > 0 and where f ≤ 0, each nil if it has no
// area, and the length of the cut if there are both.
func (g polygon) split(f form) (on, off polygon, cut float64) {
	values, under := make([]*big.Int, len(g)), make([]*big.Int, len(g))
	var positive, negative bool
	for i, p := range g {
		values[i], under[i] = f.at(p)
		positive, negative = positive || values[i].Sign() > 0, negative || values[i].Sign() < 0
	}
	if !positive {
		return nil, g, 0
	}
	if !negative {
		return g, nil, 0
	}
	var ends []point
	onLine := func(p point) { on, off, ends = append(on, p), append(off, p), append(ends, p) }
	for i, p := range g {
		switch values[i].Sign() {
		case 1:
			on = append(on, p)
		case -1:
			off = append(off, p)
		default:
			onLine(p)
		}
		if next := (i + 1) % len(g); values[i].Sign()*values[next].Sign() < 0 {
			here, there := product(values[i], under[next]), product(values[next], under[i])
			share := new(big.Rat).SetFrac(here, there.Sub(here, there))
			onLine(point{mix(p.x, g[next].x, share), mix(p.y, g[next].y, share)})
		}
	}
	return on, off, distance(ends[0], ends[1])
}

func (g polygon) area() *big.Rat {
	twice := zero
	for i, p := range g {
		q := g[(i+1)%len(g)]
		twice = add(twice, sub(mul(p.x, q.y), mul(p.y, q.x)))
	}
	return mul(twice, big.NewRat(1, 2))
}

func (g polygon) perimeter() float64 {
	length := 0.0
	for i, p := range g {
		length += distance(p, g[(i+1)%len(g)])
	}
	return length
}
