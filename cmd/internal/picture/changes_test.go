package picture

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/crease/crease/engine/study"
)

// changed is a panel whose control has no change, as when it starts with no switch.
func changed(classes, splits, epoch int) StudyPanel {
	s := study.Summary{Epoch: epoch}
	add := func(name string, change study.Spread) {
		s.Families = append(s.Families, study.Family{Name: name, Change: change, SplitChange: slices.Repeat([]study.Spread{change}, splits)})
	}
	for class := range classes {
		add(fmt.Sprint("within:", class), study.Spread{Mean: -20, SD: 5})
	}
	add(study.Between, study.Spread{Mean: 20, SD: math.NaN()})
	add(study.Control, study.Spread{Mean: math.NaN(), SD: math.NaN()})
	return StudyPanel{Summaries: []study.Summary{s}}
}

func TestChangesNameEveryFamily(t *testing.T) {
	const splitDots = "mean of one split"
	expectWords(t, ChangesBySplit([]StudyPanel{changed(2, 3, 1)}), []string{"split", "within:1", "control"}, []string{splitDots})
	expectWords(t, ChangesBySplit([]StudyPanel{changed(2, 1, 1)}), []string{"within:1", "control"}, []string{"split", splitDots})
	expectWords(t, ChangesBySplit([]StudyPanel{changed(10, 3, 1)}), []string{"within:0", "within:9", "between", splitDots}, []string{"split"})
}

func TestAGridHasARowForEachLaw(t *testing.T) {
	law := []StudyPanel{changed(2, 2, 100), changed(2, 2, 300)}
	if columns := ChangesBySplit(slices.Repeat(law, 3)).Columns; columns != 2 {
		t.Errorf("three laws of two lengths take %d columns", columns)
	}
}
