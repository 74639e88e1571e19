package onnx

import (
	"errors"
	"fmt"
	"iter"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/crease/crease/engine/internal/format/tensor"
)

// maxEntries bounds the nodes, names, attributes and dimensions together, as
// each takes far more room in memory than in the file.
const maxEntries = 1 << 21

// field is one field of a protocol buffer message.
type field struct {
	number protowire.Number
	kind   protowire.Type
	bits   uint64 // of a number
	bytes  []byte // of a string, a message or a packed list
}

// decoder walks messages. Its first error sticks, and ends every walk.
type decoder struct {
	entries int
	err     error
}

// fields walks a message whose fields are kept in memory.
func (d *decoder) fields(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for f := range d.scan(message) {
			if !d.count() || !yield(f) {
				return
			}
		}
	}
}

func (d *decoder) count() bool {
	if d.entries++; d.entries > maxEntries && d.err == nil {
		d.err = fmt.Errorf("its graph has more than the limit of %d entries; use a smaller model", maxEntries)
	}
	return d.err == nil
}

func (d *decoder) scan(message []byte) iter.Seq[field] {
	return func(yield func(field) bool) {
		for len(message) > 0 && d.err == nil {
			number, kind, n := protowire.ConsumeTag(message)
			f := field{number: number, kind: kind}
			if !d.advance(&message, n) || !d.advance(&message, f.consume(kind, message)) || !yield(f) {
				return
			}
		}
	}
}

// consume reads the field's value, and returns its length, or less than 0.
func (f *field) consume(kind protowire.Type, data []byte) (n int) {
	switch kind {
	case protowire.VarintType:
		f.bits, n = protowire.ConsumeVarint(data)
	case protowire.Fixed64Type:
		f.bits, n = protowire.ConsumeFixed64(data)
	case protowire.Fixed32Type:
		var bits uint32
		bits, n = protowire.ConsumeFixed32(data)
		f.bits = uint64(bits)
	case protowire.BytesType:
		f.bytes, n = protowire.ConsumeBytes(data)
	default:
		n = -1
	}
	return n
}

func (d *decoder) advance(data *[]byte, n int) bool {
	if n < 0 {
		d.err = tensor.Damaged(errors.New("it is not a well-formed ONNX message"))
		return false
	}
	*data = (*data)[n:]
	return true
}

// numbers walks one field of a repeated number, packed or not.
func (d *decoder) numbers(f field, kind protowire.Type) iter.Seq[uint64] {
	return func(yield func(uint64) bool) {
		if f.kind != protowire.BytesType {
			yield(f.bits)
			return
		}
		for data := f.bytes; len(data) > 0 && d.err == nil; {
			if !d.advance(&data, f.consume(kind, data)) || !yield(f.bits) {
				return
			}
		}
	}
}

// child returns the last field with that number, or an empty one.
func (d *decoder) child(message []byte, number protowire.Number) (last field) {
	for f := range d.scan(message) {
		if f.number == number {
			last = f
		}
	}
	return last
}
