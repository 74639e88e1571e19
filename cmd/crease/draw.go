package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/crease/crease/cmd/internal/notation"
	"github.com/crease/crease/cmd/internal/outfile"
	"github.com/crease/crease/engine/model"
	"github.com/crease/crease/engine/network"
)

func init() { register(newDraw) }

func newDraw(a *app) *cobra.Command {
	var index uint64
	var out string
	cmd := &cobra.Command{
		Use:   "draw --widths W --out MODEL",
		Short: "Save one random network of a sweep as a model file",
		Long: `Save one random network of a sweep as a model file.

With the same law and seed, network --index is the one that sweep counts under
that number. A .safetensors file is the state dict of a PyTorch nn.Sequential.`,
		Example: "  crease draw --widths 64,64 --index 7 --out net.json\n  crease draw --widths 32x3 --dim 2 --init he --out net.safetensors",
		Args:    needs(),
	}
	flags := addLawFlags(cmd)
	cmd.Flags().Lookup("widths").Usage = "hidden widths, as 64,64,64 or 64x3"
	cmd.Flags().Var(newCount(&index, 0, 0), "index", "which network of the seed, from 0")
	cmd.Flags().StringVar(&out, "out", "", "the `MODEL` to write: .json or .safetensors")
	cmd.RunE = func(*cobra.Command, []string) error {
		laws, err := flags.laws()
		if err != nil {
			return err
		}
		if len(laws) > 1 {
			return fmt.Errorf("--widths is given %d times, but draw saves one network; give it once", len(laws))
		}
		return a.drawNetwork(laws[0], flags.seed, index, out)
	}
	return cmd
}

func (a *app) drawNetwork(law network.Law, seed, index uint64, out string) error {
	if out == "" {
		return errors.New("--out is missing; name the file to write, as in --out net.json")
	}
	if err := model.CheckSave(out); err != nil {
		return err
	}
	if err := outfile.Check(out); err != nil {
		return err
	}
	net, err := law.Draw(seed, index)
	if err != nil {
		return err
	}
	if err := model.Save(out, net); err != nil {
		return err
	}
	saved := struct {
		Model  string `json:"model"`
		Widths []int  `json:"widths"`
		Seed   uint64 `json:"seed"`
		Index  uint64 `json:"index"`
		Digest string `json:"digest"`
	}{out, law.Widths, seed, index, net.Digest()}
	return a.print(saved, func() string {
		return fmt.Sprintf("saved network %d of seed %d, widths %s, as %s\ndigest: %s\n", index, seed, notation.Widths(law.Widths), out, saved.Digest)
	})
}
