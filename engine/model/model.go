// Package model reads and writes networks as files.
package model

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2/maybe"

	"github.com/crease/crease/engine/internal/format/layerjson"
	"github.com/crease/crease/engine/network"
)

// Options supplies what a file of weights alone does not say.
type Options struct{}

// Model is a network as it was understood from a file.
type Model struct {
	Network *network.Network
	Format  string
	Notes   []string
}

// Load reads the model at path. The network has passed Check.
func Load(path string, _ Options) (*Model, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	net, err := layerjson.Read(text)
	if err == nil {
		err = net.Check()
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &Model{Network: net, Format: "json"}, nil
}

// CheckSave reports whether Save knows the format that path's extension names.
func CheckSave(path string) error {
	if strings.ToLower(filepath.Ext(path)) != ".json" {
		return fmt.Errorf("%s: a model is saved as .json", path)
	}
	return nil
}

// Save writes the network to path.
func Save(path string, net *network.Network) error {
	if err := CheckSave(path); err != nil {
		return err
	}
	if err := net.Check(); err != nil {
		return err
	}
	return maybe.WriteFile(path, layerjson.Encode(net), 0o666)
}
