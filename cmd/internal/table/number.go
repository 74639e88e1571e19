package table

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"

	"golang.org/x/text/unicode/norm"
)

// AppendNumber appends the shortest text that reads back as exactly v.
func AppendNumber(to []byte, v float64) []byte {
	if size := math.Abs(v); v == 0 || size >= 1e-5 && size < 1e16 {
		return strconv.AppendFloat(to, v, 'f', -1, 64)
	}
	return strconv.AppendFloat(to, v, 'g', -1, 64)
}

var (
	// grouped matches digits in thousands, which may also be three decimals.
	grouped = regexp.MustCompile(`^[-+]?[1-9]\d{0,2}([.,' ]\d{3})+([.,]\d*)?$`)
	// sheetError matches what a spreadsheet saves for a failed formula.
	sheetError = regexp.MustCompile(`^#(N/A|[A-Z/0]+[!?])$`)
)

func isSheetError(cell string) bool { return sheetError.MatchString(cell) }

// parseNumber reads a cell with either decimal mark, and returns the mark, or 0
// if it has none. True and false, which pandas writes for indicators, are 1 and 0.
func parseNumber(cell string) (v float64, mark byte, ok bool) {
	if strings.IndexByte(cell, '.') >= 0 {
		mark = '.'
	} else if strings.IndexByte(cell, ',') >= 0 && !strings.HasSuffix(cell, ",") {
		cell, mark = strings.Replace(cell, ",", ".", 1), ','
	}
	v, err := strconv.ParseFloat(cell, 64)
	switch {
	case err == nil || errors.Is(err, strconv.ErrRange):
		return v, mark, true
	case strings.EqualFold(cell, "true"):
		return 1, 0, true
	case strings.EqualFold(cell, "false"):
		return 0, 0, true
	case strings.HasPrefix(cell, "−"): // a typeset minus
		v, err = strconv.ParseFloat("-"+strings.TrimPrefix(cell, "−"), 64)
	}
	return v, mark, err == nil
}

func isNumber(cell string) bool {
	_, _, ok := parseNumber(cell)
	return ok
}

// isValue reports a cell that belongs among data, and never in a header: a
// number, however it is spelt, or a mark for a missing one.
func isValue(cell string) bool {
	switch cell = norm.NFKC.String(cell); strings.ToLower(cell) {
	case "n/a", "null", "none", "?":
		return true
	}
	return cell == "NA" || isNumber(cell) || grouped.MatchString(cell) || isSheetError(cell)
}

// notANumber explains a cell that parseNumber refused.
func notANumber(cell string) error {
	switch {
	case cell == "":
		return errEmptyCell
	case grouped.MatchString(norm.NFKC.String(cell)):
		return fmt.Errorf("%s has a thousands separator; save the numbers without one", quote(cell))
	}
	return fmt.Errorf("%s is not a number; correct it, or leave the column out with --drop", quote(cell))
}
