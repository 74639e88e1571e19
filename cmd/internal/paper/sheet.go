package paper

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/crease/crease/cmd/internal/notation"
	"github.com/crease/crease/cmd/internal/table"
)

// sheet is a table that is shown in the report and saved as CSV. A cell is a
// string, an int, a float64, a target or an Estimate, the same down a column.
type sheet struct {
	name, title string
	columns     []string
	rows        [][]any
}

func (s *sheet) add(cells ...any) { s.rows = append(s.rows, cells) }

// save writes every digit. An Estimate takes two columns.
func (s *sheet) save(path string) error {
	var columns []table.Column
	for k, name := range s.columns {
		switch s.rows[0][k].(type) {
		case string:
			columns = append(columns, table.Columns(table.Text, name)...)
		case int:
			columns = append(columns, table.Columns(table.Int, name)...)
		case Estimate:
			columns = append(columns, table.Columns(table.Float, name, strings.TrimPrefix(name+"_uncertainty", "measured_"))...)
		default:
			columns = append(columns, table.Columns(table.Float, name)...)
		}
	}
	w, err := table.Create(path, columns)
	if err != nil {
		return err
	}
	defer w.Discard()
	for _, row := range s.rows {
		for _, cell := range row {
			switch v := cell.(type) {
			case string:
				w.Text(v)
			case int:
				w.Int(v)
			case float64:
				w.Float(v)
			case target:
				w.Float(v.number())
			case Estimate:
				w.Float(v.Value, v.Stderr)
			}
		}
		if err := w.EndRow(); err != nil {
			return err
		}
	}
	return w.Commit()
}

// markdown rounds for reading, and leaves out the columns that are empty.
func (s *sheet) markdown() string {
	lines := slices.Repeat([]string{"|"}, 2+len(s.rows))
	for k, name := range s.columns {
		cells := make([]string, len(s.rows))
		for i, row := range s.rows {
			cells[i] = show(row[k])
		}
		if slices.Max(cells) == "" {
			continue
		}
		_, isText := s.rows[0][k].(string)
		for i, cell := range slices.Concat([]string{strings.ReplaceAll(name, "_", " "), either(isText, "---", "--:")}, cells) {
			lines[i] += " " + cell + " |"
		}
	}
	return strings.Join(lines, "\n") + "\n"
}

func show(cell any) string {
	switch v := cell.(type) {
	case target:
		return v.text
	case float64:
		return brief(v)
	}
	return fmt.Sprint(cell)
}

// brief gives four significant digits, or all of a whole number's; NaN is blank.
func brief(v float64) string {
	switch {
	case math.IsNaN(v):
		return ""
	case math.Abs(v) >= 1000 && math.Abs(v) < 1e12:
		return strconv.FormatFloat(v, 'f', 0, 64)
	}
	return strconv.FormatFloat(v, 'g', 4, 64)
}

func (e Estimate) String() string {
	if math.IsNaN(e.Value) {
		return ""
	}
	return notation.WithError(e.Value, e.Stderr)
}
