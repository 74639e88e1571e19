// Package wisconsin embeds the Breast Cancer Wisconsin (Diagnostic) table, on
// which the published training study runs: 569 rows of 30 features, then the
// column "diagnosis". It is the copy that scikit-learn bundles, with a header added.
package wisconsin

import (
	_ "embed"
	"encoding/csv"
	"slices"
	"strconv"
	"strings"

	"github.com/crease/crease/engine/train"
)

// Credit goes wherever the table, or a result from it, does.
const Credit = "Breast Cancer Wisconsin (Diagnostic), by W. Wolberg, O. Mangasarian, N. Street and W. Street. " +
	"UCI Machine Learning Repository, CC BY 4.0."

// CSV is the table's text.
//
//go:embed wdbc.csv
var CSV string

// Data returns the table as the command reads it from a file.
func Data() (train.Data, error) {
	records, err := csv.NewReader(strings.NewReader(CSV)).ReadAll()
	if err != nil {
		return train.Data{}, err
	}
	d := train.Data{Classes: []string{"benign", "malignant"}}
	for _, record := range records[1:] {
		row := make([]float64, len(record)-1)
		for j := range row {
			if row[j], err = strconv.ParseFloat(record[j], 64); err != nil {
				return train.Data{}, err
			}
		}
		d.Rows, d.Labels = append(d.Rows, row), append(d.Labels, slices.Index(d.Classes, record[len(row)]))
	}
	return d, nil
}
