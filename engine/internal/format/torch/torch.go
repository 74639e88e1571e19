// Package torch reads the state dicts and checkpoints of torch.save. It treats
// their pickle as data, and runs nothing.
package torch

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/crease/crease/engine/internal/format/state"
	"github.com/crease/crease/engine/internal/format/tensor"
)

const (
	maxNesting = 16
	maxName    = 256
)

type file struct {
	*archive
	budget  tensor.Budget
	values  map[storage][]float64
	prefix  string
	seen    map[*object]bool
	tensors []tensor.Tensor
	// models lists the dicts that hold weight matrices, as prefixes of names.
	models []string
	// module is the class of a whole pickled nn.Module, if one was met.
	module string
}

// Read lists, in their saved order, the tensors whose names start with prefix. A
// name is the keys that lead to the tensor, joined by dots. The names of the one
// state dict among them start with key.
func Read(r io.ReaderAt, size int64, prefix string) (tensors []tensor.Tensor, key string, err error) {
	start := make([]byte, 32)
	n, _ := r.ReadAt(start, 0) // a short file fails below
	f := &file{values: map[storage][]float64{}, prefix: prefix, seen: map[*object]bool{}}
	f.budget.Grant(size)
	switch magic := string(start[:n]); {
	case strings.HasPrefix(magic, "PK"):
		f.archive, err = openZip(r, size)
	case strings.Contains(magic, legacyMagic):
		f.archive, err = openLegacy(r, size)
	default:
		err = errors.New("it does not start as the files of torch.save do; give the file its own format's extension, or export a pickled model to ONNX")
	}
	if err != nil {
		return nil, "", err
	}
	f.walk(asObject(f.root), "", 0)
	if slices.Contains(f.models, prefix+".") { // "model" then does not mean "model_ema"
		f.models = []string{prefix + "."}
	}
	switch {
	case len(f.tensors) > tensor.MaxCount:
		return nil, "", fmt.Errorf("it holds more than the limit of %d tensors; save model.state_dict() alone", tensor.MaxCount)
	case len(f.models) > 1:
		return nil, "", fmt.Errorf("it holds several state dicts, %.60q and %.60q among them; choose one with --prefix", strings.TrimSuffix(f.models[0], "."), strings.TrimSuffix(f.models[1], "."))
	case len(f.models) == 0 && f.module != "":
		return nil, "", fmt.Errorf("it holds a whole %.80q, whose forward pass is Python code; save model.state_dict(), or export the model to ONNX", f.module)
	case len(f.models) == 1:
		key = f.models[0]
	}
	return f.tensors, key, nil
}

// walk collects the tensors under a dict. path is empty or ends with a dot.
func (f *file) walk(o *object, path string, depth int) {
	if pairs := asObject(o.state).items; slices.Contains(pairs[:min(len(pairs), 64)], any("_modules")) {
		f.module = o.class
	}
	wanted := strings.HasPrefix(path, f.prefix) || strings.HasPrefix(f.prefix, path)
	if f.seen[o] || depth > maxNesting || len(path) > maxName || !wanted {
		return
	}
	f.seen[o] = true
	isModel := false
	for key, child := range o.children {
		if child.class == "torch._utils._rebuild_parameter" && len(child.args) > 0 {
			child = asObject(child.args[0])
		}
		if !strings.HasPrefix(child.class, "torch._utils._rebuild") {
			f.walk(child, path+key+".", depth+1)
			continue
		}
		if !strings.HasPrefix(path+key, f.prefix) || len(f.tensors) > tensor.MaxCount {
			continue
		}
		v, err := viewOf(child)
		f.tensors = append(f.tensors, tensor.Tensor{
			Name: path + key, Shape: v.shape, Unreadable: err,
			Read: func() ([]float64, error) { return f.read(v) },
		})
		isModel = isModel || state.NamesLayer(key, v.shape)
	}
	if isModel {
		f.models = append(f.models, path)
	}
}

// children yields the objects in a dict by key, and in a list or tuple by index.
func (o *object) children(yield func(key string, child *object) bool) {
	items, step := o.items, 2
	switch o.class {
	case list:
		step = 1
	case tuple:
		items, step = o.args, 1
	}
	for i := step - 1; i < len(items); i += step {
		child, ok := items[i].(*object)
		if !ok {
			continue
		}
		key := fmt.Sprint(i)
		if step == 2 {
			switch k := items[i-1].(type) {
			case string:
				key = k[:min(len(k), maxName)]
			case int:
				key = fmt.Sprint(k)
			}
		}
		if !yield(key, child) {
			return
		}
	}
}
