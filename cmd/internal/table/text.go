package table

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxLine bounds the bytes in one line of a text table.
const MaxLine = 1 << 26

// The layout is judged from the first lines: this many, or fewer once they
// fill sampleBytes.
const (
	sampleLines = 200
	sampleBytes = 1 << 20
)

// textSource reads delimited text.
type textSource struct {
	layout
	records *csv.Reader
	cells   []string
	line    int
	// mark is the decimal mark, and markLine the line that first used it.
	mark     byte
	markLine int
	estimate int64
}

func openText(in io.Reader, size int64, o Options) (source, error) {
	lines := newLines(transform.NewReader(in, unicode.BOMOverride(transform.Nop)))
	var sample []byte
	count := 0
	for count < sampleLines && (len(sample) < sampleBytes || count < 4) && lines.scan() {
		if len(bytes.Trim(lines.rest, " \t\n,;")) > 0 || len(sample) > sampleBytes {
			count++
		}
		sample = append(sample, lines.rest...)
		lines.rest = nil
	}
	if err := lines.err(); err != nil {
		return nil, err
	}
	found, err := findLayout(sample, o)
	if err != nil {
		return nil, err
	}
	// Blank lines stand in for those above the data, to keep the line numbers.
	body := sample
	for range found.firstLine - 1 {
		_, body, _ = bytes.Cut(body, []byte("\n"))
	}
	above := strings.NewReader(strings.Repeat("\n", found.firstLine-1))
	s := &textSource{layout: found, records: newRecords(io.MultiReader(above, bytes.NewReader(body), lines), found.separator)}
	s.records.ReuseRecord = true
	s.estimate = max(0, size-int64(len(sample)-len(body))) * int64(bytes.Count(body, []byte("\n"))) / int64(max(1, len(body)))
	return s, nil
}

func newRecords(in io.Reader, separator rune) *csv.Reader {
	records := csv.NewReader(in)
	records.Comma = separator
	records.FieldsPerRecord = -1
	records.TrimLeadingSpace = separator != '\t' // which also makes a run of spaces one separator
	return records
}

// tidy strips padding from the cells, and the empty cells from their end.
func tidy(cells []string) []string {
	used := 0
	for i, cell := range cells {
		if cells[i] = strings.TrimSpace(cell); cells[i] != "" {
			used = i + 1
		}
	}
	return cells[:used]
}

func (s *textSource) names() []string         { return s.header }
func (s *textSource) isIndex(column int) bool { return column < s.indexes }
func (s *textSource) row() string             { return fmt.Sprintf("row %d", s.line) }
func (s *textSource) rows() int64             { return s.estimate }

func (s *textSource) advance() error {
	for {
		cells, err := s.records.Read()
		if cause, ok := errors.AsType[*csv.ParseError](err); ok {
			return fmt.Errorf("row %d, column %d: a quote is not closed or not doubled; put the cell in quotes, and write a quote inside it as \"\"", cause.StartLine, len(cells)+1)
		}
		if err != nil {
			return err
		}
		s.line, _ = s.records.FieldPos(0)
		// In a single column, "" is how pandas tells an empty cell from a blank row.
		if s.cells = tidy(cells); len(s.cells) == 0 && len(cells)*len(s.header) > 1 {
			continue
		}
		if len(s.cells) > len(s.header) {
			return fmt.Errorf("row %d, column %d: the table has only %d columns; remove the extra cells, or a stray %q", s.line, len(s.header)+1, len(s.header), s.separator)
		}
		return nil
	}
}

func (s *textSource) cell(column int) string {
	if column >= len(s.cells) {
		return ""
	}
	return s.cells[column]
}

func (s *textSource) number(column int) (float64, error) {
	cell := s.cell(column)
	v, mark, ok := parseNumber(cell)
	switch {
	case !ok:
		return 0, notANumber(cell)
	case mark == 0 || mark == s.mark:
		return v, nil
	case s.mark != 0 && grouped.MatchString(cell):
		return 0, fmt.Errorf("%s seems to have a thousands separator, as row %d has the decimal mark %q; save the numbers without one", quote(cell), s.markLine, s.mark)
	case s.mark != 0:
		return 0, fmt.Errorf("%s has a %q, but row %d has the decimal mark %q; use one mark, and no thousands separator", quote(cell), mark, s.markLine, s.mark)
	case mark == ',' && !s.decimalComma && grouped.MatchString(cell):
		return 0, fmt.Errorf("the comma in %s may mark decimals or thousands; save the numbers with a decimal point, and no thousands separator", quote(cell))
	}
	s.mark, s.markLine = mark, s.line
	return v, nil
}

func (s *textSource) text(column int) (string, error) {
	cell := s.cell(column)
	if v, _, ok := parseNumber(cell); ok && strings.ContainsAny(cell, "0123456789") {
		return numberLabel(v), nil
	}
	return cell, nil
}

// lines passes text on with every line ended by a bare \n, and none past MaxLine.
type lines struct {
	scanner *bufio.Scanner
	buffer  []byte
	rest    []byte // what Read has yet to pass on of the current line
}

func newLines(in io.Reader) *lines {
	scanner := bufio.NewScanner(in)
	scanner.Buffer(make([]byte, 1<<16), MaxLine)
	scanner.Split(splitLine)
	return &lines{scanner: scanner}
}

// splitLine is bufio.ScanLines, but also ends a line at a bare \r.
func splitLine(data []byte, atEOF bool) (int, []byte, error) {
	advance, line, err := bufio.ScanLines(data, atEOF)
	if advance == 0 && len(data) > 0 {
		line = data[:len(data)-1] // a last \r may be half of \r\n
	}
	if end := bytes.IndexByte(line, '\r'); end >= 0 {
		return end + 1, line[:end], nil
	}
	if advance == 0 {
		return 0, nil, nil
	}
	return advance, line, err
}

func (l *lines) scan() bool {
	if !l.scanner.Scan() {
		return false
	}
	l.buffer = append(append(l.buffer[:0], bytes.TrimRight(l.scanner.Bytes(), " \t")...), '\n')
	l.rest = l.buffer
	return true
}

func (l *lines) err() error {
	if errors.Is(l.scanner.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than the limit of %d MiB; put a point in each line, or use .npy", MaxLine>>20)
	}
	return l.scanner.Err()
}

func (l *lines) Read(to []byte) (int, error) {
	if len(l.rest) == 0 && !l.scan() {
		if err := l.err(); err != nil {
			return 0, err
		}
		return 0, io.EOF
	}
	n := copy(to, l.rest)
	l.rest = l.rest[n:]
	return n, nil
}
