package chord

import (
	"context"

	"github.com/crease/crease/engine/internal/packed"
	"github.com/crease/crease/engine/internal/walk"
	"github.com/crease/crease/engine/network"
)

// Tracer traces segments through one network, in one goroutine at a time.
type Tracer struct {
	paths paths
}

// New returns a tracer for a copy of net.
func New(net *network.Network, o Options) (*Tracer, error) {
	o, err := o.resolve()
	if err != nil {
		return nil, err
	}
	if err := net.Check(); err != nil {
		return nil, err
	}
	return newTracer(packed.Pack(net.Layers), o), nil
}

func newTracer(net *packed.Net, o Options) *Tracer {
	return &Tracer{paths{options: o, net: net, floats: walk.New(net)}}
}

// Clone returns a tracer for another goroutine. The two share their weights.
func (t *Tracer) Clone() *Tracer { return newTracer(t.paths.net, t.paths.options) }

// Trace traces the segment from p to q. The result is valid until the next
// call, and the float path allocates nothing once it is warm. Only a long
// segment looks at ctx.
func (t *Tracer) Trace(ctx context.Context, p, q []float64) (*Result, error) {
	return t.paths.trace(ctx, p, q)
}
