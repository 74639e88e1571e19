package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"slices"
	"strings"
)

// record is a row of the sample that is not blank.
type record struct {
	line  int
	cells []string
	// separated says that the line holds a separator, if only at its end.
	separated bool
}

// oneColumn is a separator that splits nothing.
const oneColumn = '\x1f'

// separators come in order of preference: those that seldom occur inside a
// cell before those that do.
var separators = []rune{'\t', ';', '|', ',', oneColumn, ' '}

// findSeparator takes the first separator that sets a number apart in about as
// many rows as any does.
func findSeparator(sample []byte, o Options) rune {
	votes := make([]int, len(separators))
	for i, separator := range separators {
		if separator != oneColumn && !bytes.ContainsRune(sample, separator) {
			continue
		}
		for _, r := range split(sample, separator) {
			if r.votesFor(separator) {
				votes[i]++
			}
		}
	}
	most := slices.Max(votes)
	best := separators[max(0, slices.IndexFunc(votes, func(n int) bool { return 2*n > most }))]
	if best == ',' && o.Width == 1 && len(o.Drop) == 0 && isOneNamedColumn(split(sample, oneColumn)) {
		return oneColumn
	}
	return best
}

func (r record) votesFor(separator rune) bool {
	// After another separator, a space or a tab is only padding.
	if slices.ContainsFunc(r.cells, func(cell string) bool { return strings.HasSuffix(cell, ",") || strings.HasSuffix(cell, ";") }) {
		return false
	}
	splits := len(r.cells) > 1 || separator == oneColumn || r.separated && (separator == ';' || separator == ',')
	return splits && slices.ContainsFunc(r.cells, isNumber)
}

// isOneNamedColumn reports numbers with decimal commas under a single name.
// Without the name they are as likely to be two columns.
func isOneNamedColumn(records []record) bool {
	start := slices.IndexFunc(records, func(r record) bool { return isNumber(r.cells[0]) })
	return start > 0 && !strings.Contains(records[start-1].cells[0], ",") &&
		!anyCell(records[start:], func(cell string) bool { return !isNumber(cell) })
}

// split parses a sample. A line with a stray quote is split without its quotes:
// in a title they do no harm, and among the data the reader reports them.
func split(sample []byte, separator rune) []record {
	var records []record
	for reader := newRecords(bytes.NewReader(sample), separator); ; {
		rest := sample[reader.InputOffset():]
		cells, err := reader.Read()
		var line int
		if cause, ok := errors.AsType[*csv.ParseError](err); ok {
			raw, _, _ := bytes.Cut(bytes.TrimLeft(rest, "\n"), []byte("\n"))
			line, cells = cause.StartLine, strings.Split(strings.ReplaceAll(string(raw), `"`, ""), string(separator))
		} else if err != nil {
			return records
		} else {
			line, _ = reader.FieldPos(0)
		}
		if used := tidy(cells); len(used) > 0 {
			records = append(records, record{line, used, len(cells) > 1})
		}
	}
}
