package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/crease/crease/cmd/internal/outfile"
	"github.com/crease/crease/cmd/internal/paper"
)

func init() { register(newReproduce) }

type reproduceCommand struct {
	*app
	settings paper.Settings
	dir      string
	list     bool
}

func newReproduce(a *app) *cobra.Command {
	c := &reproduceCommand{app: a}
	cmd := &cobra.Command{
		Use:   "reproduce [NAME...] --out DIR",
		Short: "Repeat the published experiments, and write a report",
		Long: `Repeat the experiments of the Kac-Rice paper and the transition-graph paper, or
the named ones, and set each measurement beside the published figure. DIR gets
report.md, its figures and a CSV file of every table. Nothing is downloaded.

A figure that does not reproduce is a finding, so the exit status is still 0.`,
		Example: `  crease reproduce --list
  crease reproduce sphere degree --quick --out results`,
		ValidArgs: paper.Names(),
		RunE:      func(cmd *cobra.Command, names []string) error { return c.run(cmd.Context(), names) },
	}
	flags := cmd.Flags()
	flags.StringVar(&c.dir, "out", "", "write the report into this `DIR`")
	flags.BoolVar(&c.list, "list", false, "name the experiments, and run none")
	flags.BoolVar(&c.settings.Quick, "quick", false, "use small samples")
	flags.Var(newCount(&c.settings.Seed, 1, 0), "seed", "seed of every network, split and sample")
	flags.Var(newCount(&c.settings.MaxCells, 0, 1), "max-cells", fmt.Sprintf("leave out exact graphs past this many cells (default %s, or %s if quick)",
		grouped(paper.FullMaxCells), grouped(paper.QuickMaxCells)))
	return cmd
}

func (c *reproduceCommand) run(ctx context.Context, names []string) error {
	chosen, err := paper.Select(names...)
	switch {
	case err != nil:
		return err
	case c.list:
		return c.print(map[string]any{"experiments": chosen}, func() string { return listExperiments(chosen) })
	case c.dir == "":
		return errors.New("--out is missing; name a folder for the report, as in --out results")
	}
	if err := outfile.MakeFolder("--out", c.dir); err != nil {
		return err
	}
	path := filepath.Join(c.dir, paper.ReportName)
	if err := outfile.Check(path); err != nil {
		return err
	}
	c.settings.Threads, c.settings.MaxCells = c.threads, cmp.Or(c.settings.MaxCells, c.settings.DefaultMaxCells())
	report := &paper.Report{Dir: c.dir, Settings: c.settings, Chosen: chosen}
	for i, experiment := range chosen {
		if err := c.perform(ctx, report, experiment); err != nil && i > 0 {
			return fmt.Errorf("%w; %s holds the %s before it", err, path, plural(i, "experiment"))
		} else if err != nil {
			return err
		}
	}
	return c.print(newReproduceDocument(path, report), func() string { return summariseReport(path, report) })
}

func (c *reproduceCommand) perform(ctx context.Context, report *paper.Report, e paper.Experiment) error {
	bar := c.newProgress(-1, "networks")
	defer bar.close()
	bar.describe(fmt.Sprintf("%s (%d of %d)", e.Name, len(report.Sections)+1, len(report.Chosen)))
	settings := report.Settings
	settings.Progress = bar.add
	section, err := e.Run(ctx, settings)
	if err != nil {
		return err
	}
	return report.Add(section)
}

func listExperiments(experiments []paper.Experiment) string {
	var text strings.Builder
	for _, e := range experiments {
		fmt.Fprintf(&text, "%-15s%-19s%s\n", e.Name, e.Paper, e.Title)
	}
	return text.String()
}

func summariseReport(path string, report *paper.Report) string {
	var text strings.Builder
	for _, s := range report.Sections {
		var counts []string
		for _, v := range paper.AllVerdicts {
			if n := s.Count(v); n > 0 {
				counts = append(counts, fmt.Sprintf("%s: %d", v, n))
			}
		}
		fmt.Fprintf(&text, "%-15s%s\n", s.Name, strings.Join(counts, ", "))
	}
	return text.String() + "\nThe findings and their evidence are in " + path + "\n"
}

type reproduceDocument struct {
	Report      string               `json:"report"`
	Quick       bool                 `json:"quick"`
	Seed        uint64               `json:"seed"`
	MaxCells    int                  `json:"max_cells"`
	Experiments []experimentDocument `json:"experiments"`
}

type experimentDocument struct {
	paper.Experiment
	Findings    []string             `json:"findings"`
	Comparisons []comparisonDocument `json:"comparisons"`
}

type comparisonDocument struct {
	Case        string          `json:"case"`
	Quantity    string          `json:"quantity"`
	Measured    number          `json:"measured"`
	Uncertainty number          `json:"uncertainty"`
	Exact       number          `json:"exact"`
	Published   number          `json:"published"`
	Reference   number          `json:"reference"`
	Verdicts    []paper.Verdict `json:"verdicts"`
}

func newReproduceDocument(path string, report *paper.Report) reproduceDocument {
	d := reproduceDocument{Report: path, Quick: report.Quick, Seed: report.Seed, MaxCells: report.MaxCells}
	for _, s := range report.Sections {
		e := experimentDocument{Experiment: s.Experiment, Findings: s.Findings}
		for _, c := range s.Comparisons {
			e.Comparisons = append(e.Comparisons, comparisonDocument{
				c.Case, c.Quantity, number(c.Measured.Value), number(c.Measured.Stderr),
				number(c.Exact().Value), number(c.Published()), number(c.Reference()), c.Verdicts(),
			})
		}
		d.Experiments = append(d.Experiments, e)
	}
	return d
}
