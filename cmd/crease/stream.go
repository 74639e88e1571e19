package main

import (
	"io"
	"strconv"
	"time"

	"github.com/crease/crease/cmd/internal/table"
)

// outputStream prints a result that is too long to keep, item by item, beside a
// progress bar. It holds some back, so that a short run that fails prints
// nothing, and a long one whole items.
type outputStream struct {
	to   io.Writer
	held []byte

	bar          progress
	items, total int64
	shown        time.Time
}

const (
	streamHold    = 1 << 16
	streamRefresh = 100 * time.Millisecond
)

// newStream expects about total items, or any number if total is 0.
func (a *app) newStream(total int64, unit string) *outputStream {
	if total == 0 {
		total = -1
	}
	return &outputStream{to: a.stdout, bar: a.newProgress(total, unit), total: total, shown: time.Now()}
}

// done ends an item.
func (s *outputStream) done() error {
	s.items++
	if s.bar != (progress{}) && time.Since(s.shown) > streamRefresh {
		s.shown = time.Now()
		if s.total < 0 || s.items < s.total { // the total may be an estimate
			s.bar.set(s.items)
		}
	}
	return s.spill()
}

// spill prints what is held, if that is much.
func (s *outputStream) spill() error {
	if len(s.held) < streamHold {
		return nil
	}
	return s.flush()
}

func (s *outputStream) flush() error {
	s.bar.close()
	_, err := s.to.Write(s.held)
	s.held = s.held[:0]
	return err
}

func (s *outputStream) put(text string) *outputStream {
	s.held = append(s.held, text...)
	return s
}

// item starts item i of a list: a comma unless it is the first, then the indent.
func (s *outputStream) item(i int, indent string) *outputStream {
	if i > 0 {
		s.put(",")
	}
	return s.put(indent)
}

// The methods below write JSON values. Reflection would cost more than the
// geometry that they describe.

func (s *outputStream) int(v int) *outputStream {
	s.held = strconv.AppendInt(s.held, int64(v), 10)
	return s
}

func (s *outputStream) bool(v bool) *outputStream { return s.put(strconv.FormatBool(v)) }

func (s *outputStream) float(v float64) *outputStream {
	if !number(v).finite() {
		return s.put("null")
	}
	s.held = table.AppendNumber(s.held, v)
	return s
}

func (s *outputStream) ints(values []int) *outputStream { return streamList(s, values, s.int) }

func (s *outputStream) floats(values []float64) *outputStream { return streamList(s, values, s.float) }

func streamList[T any](s *outputStream, values []T, put func(T) *outputStream) *outputStream {
	s.put("[")
	for i, v := range values {
		if i > 0 {
			s.put(", ")
		}
		put(v)
	}
	return s.put("]")
}
