package main

import (
	"slices"

	"github.com/crease/crease/engine/network"
	"github.com/crease/crease/engine/study"
)

type studyDocument struct {
	// Partial says that the study was stopped.
	Partial     bool          `json:"partial"`
	Exploratory bool          `json:"exploratory"`
	Splits      int           `json:"splits"`
	Seeds       int           `json:"seeds"`
	Segments    int           `json:"segments"`
	Results     []studyResult `json:"results"`
	families    []string      // in the order of tables
}

// studyResult is one law, trained for one length of time.
type studyResult struct {
	Widths   []int        `json:"widths"`
	Init     network.Init `json:"init"`
	BiasVar  []float64    `json:"bias_var"`
	Epochs   int          `json:"epochs"`
	Networks int          `json:"networks"`
	studyScores
	Families map[string]studyFamily `json:"families"`
	// Traced counts the segments at all checkpoints of the trajectory.
	Traced     int               `json:"segments_traced"`
	Agreeing   int               `json:"kinks_equal_switches"`
	Trajectory []studyCheckpoint `json:"trajectory"`
	Reason     string            `json:"no_prediction,omitempty"`
	title      string
}

type studyScores struct {
	Accuracy      number `json:"accuracy"`
	AccuracySD    number `json:"accuracy_sd"`
	TrainAccuracy number `json:"train_accuracy"`
	Gap           number `json:"gap"`
	Loss          number `json:"loss"`
	TrainLoss     number `json:"train_loss"`
}

type studyFamily struct {
	Limit       number   `json:"limit"`
	Initial     number   `json:"initial"`
	Trained     number   `json:"trained"`
	Change      number   `json:"change_percent"`
	ChangeSD    number   `json:"change_sd"`
	LayerChange []number `json:"layer_change_percent"`
	SplitChange []number `json:"split_change_percent"`
	Contrast    number   `json:"contrast_percent"`
	ContrastSD  number   `json:"contrast_sd"`
	SameSign    int      `json:"same_sign"`
	// Networks leaves out those that start with no switch, and so have no change.
	Networks int `json:"networks"`
}

type studyCheckpoint struct {
	Epoch int `json:"epoch"`
	studyScores
	Switches map[string]number `json:"switches"`
	Graph    *studyGraph       `json:"graph"`
}

type studyGraph struct {
	Nodes   number `json:"nodes"`
	Edges   number `json:"edges"`
	Entropy number `json:"entropy"`
	Lambda2 number `json:"lambda2"`
	MeanKL  number `json:"mean_kl"`
}

func newStudyDocument(results []*study.Result, epochs []int, partial bool) studyDocument {
	design := results[0].Design
	d := studyDocument{
		Partial: partial, Exploratory: design.Exploratory, Splits: design.Splits, Seeds: design.Seeds, Segments: design.Segments,
		families: results[0].Families,
	}
	for _, r := range results {
		summaries := r.Summaries()
		for at, s := range summaries {
			if slices.Contains(epochs, s.Epoch) {
				d.Results = append(d.Results, newStudyResult(r, summaries[:at+1]))
			}
		}
	}
	return d
}

func newStudyResult(from *study.Result, trajectory []study.Summary) studyResult {
	law, last := from.Law, trajectory[len(trajectory)-1]
	r := studyResult{
		Widths: law.Widths, Init: law.Init, BiasVar: law.BiasVar, Epochs: last.Epoch, Networks: last.Networks,
		studyScores: newStudyScores(last), Families: map[string]studyFamily{}, Reason: from.NoPrediction, title: studyTitle(law),
	}
	for _, f := range last.Families {
		r.Families[f.Name] = studyFamily{
			Limit: number(f.Limit), Initial: number(f.Initial), Trained: number(f.Trained),
			Change: number(f.Change.Mean), ChangeSD: number(f.Change.SD), SameSign: f.Change.SameSign, Networks: f.Change.N,
			LayerChange: spreadMeans(f.LayerChange), SplitChange: spreadMeans(f.SplitChange),
			Contrast: number(f.Contrast.Mean), ContrastSD: number(f.Contrast.SD),
		}
	}
	for _, s := range trajectory {
		c := studyCheckpoint{Epoch: s.Epoch, studyScores: newStudyScores(s), Switches: map[string]number{}}
		for _, f := range s.Families {
			c.Switches[f.Name] = number(f.Trained)
		}
		if g := s.Graph; g != nil {
			c.Graph = &studyGraph{number(g.Nodes), number(g.Edges), number(g.Entropy), number(g.Lambda2), number(g.MeanKL)}
		}
		r.Traced, r.Agreeing, r.Trajectory = r.Traced+s.Segments, r.Agreeing+s.Agreeing, append(r.Trajectory, c)
	}
	return r
}

func newStudyScores(s study.Summary) studyScores {
	return studyScores{
		Accuracy: number(s.Accuracy.Mean), AccuracySD: number(s.Accuracy.SD), TrainAccuracy: number(s.TrainAccuracy.Mean),
		Gap: number(s.Gap.Mean), Loss: number(s.Loss.Mean), TrainLoss: number(s.TrainLoss.Mean),
	}
}

func spreadMeans(spreads []study.Spread) []number {
	means := make([]number, len(spreads))
	for i, s := range spreads {
		means[i] = number(s.Mean)
	}
	return means
}
