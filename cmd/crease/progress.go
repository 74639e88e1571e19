package main

import (
	"os"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

// progress is a bar with the rate and the time left. It shows only on a
// terminal, and its methods are safe for concurrent use.
type progress struct{ bar *progressbar.ProgressBar }

// newProgress counts up to total items, or without an end if total is -1. The
// unit is plural, as in "networks".
func (a *app) newProgress(total int64, unit string) progress {
	if file, ok := a.stderr.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) || total == 0 {
		return progress{}
	}
	return progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(a.stderr),
		progressbar.OptionSetItsString(unit),
		progressbar.OptionShowIts(),
		progressbar.OptionShowCount(),
		progressbar.OptionSetWidth(20),
		progressbar.OptionThrottle(100*time.Millisecond),
		progressbar.OptionSetSpinnerChangeInterval(0),
		progressbar.OptionClearOnFinish(),
	)}
}

// A bar that cannot be drawn is no reason to stop, so these methods drop its errors.

func (p progress) add(items int) {
	if p.bar != nil {
		_ = p.bar.Add(items)
	}
}

func (p progress) set(done int64) {
	if p.bar != nil {
		_ = p.bar.Set64(done)
	}
}

// setOf is set for a total that changes.
func (p progress) setOf(done, total int64) {
	if p.bar != nil && p.bar.GetMax64() != total {
		p.bar.ChangeMax64(total)
	}
	p.set(min(done, total-1)) // a full bar is drawn no more
}

// describe puts a label before the bar.
func (p progress) describe(label string) {
	if p.bar != nil {
		p.bar.Describe(label)
	}
}

// close wipes the bar. Call it before printing.
func (p progress) close() {
	if p.bar != nil {
		_ = p.bar.Clear()
	}
}
