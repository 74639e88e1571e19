// Package outfile writes output files so that a failure leaves nothing half
// written, and an earlier file of that name intact.
package outfile

import (
	"bufio"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// File is a buffered output that takes its name only at Commit.
type File struct {
	*bufio.Writer
	file   *os.File
	path   string
	target string // where Commit moves the file; empty for a pipe or a device
}

// Create starts the file. Defer Discard, and call Commit on success.
func Create(path string) (*File, error) {
	name, target, mode := path, "", fs.FileMode(0o666)
	info, err := os.Stat(path)
	if err == nil && info.IsDir() {
		return nil, fmt.Errorf("cannot write %s: it is a folder; name a file", path)
	}
	if err == nil {
		mode = info.Mode().Perm()
	}
	if !isStream(path) {
		if target, err = filepath.EvalSymlinks(path); err != nil {
			target = path
		}
		name = filepath.Join(filepath.Dir(target), ".crease-"+rand.Text()+".tmp")
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE, mode)
	if err != nil {
		return nil, failure(path, err)
	}
	return &File{bufio.NewWriterSize(file, 1<<16), file, path, target}, nil
}

// isStream tells a pipe or a device, which is written in place, never replaced.
func isStream(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.Mode().IsRegular() && !info.IsDir()
}

// Commit finishes the file, and gives it its name.
func (f *File) Commit() error {
	defer f.Discard()
	err := f.Flush()
	if err == nil && f.target != "" {
		if err = errors.Join(f.file.Sync(), f.file.Close()); err == nil {
			err = os.Rename(f.file.Name(), f.target)
		}
	}
	if err != nil {
		return failure(f.path, err)
	}
	return nil
}

// Discard drops the file. After Commit it does nothing.
func (f *File) Discard() {
	_ = f.file.Close()
	if f.target != "" {
		_ = os.Remove(f.file.Name())
	}
}

// Write makes the file from what fill writes, unless fill fails.
func Write(path string, fill func(io.Writer) error) error {
	f, err := Create(path)
	if err != nil {
		return err
	}
	defer f.Discard()
	if err := fill(f); err != nil {
		return err
	}
	return f.Commit()
}

// Check reports, before any long work, a path that cannot be written or that
// is one of the inputs. The empty path, a flag not given, passes.
func Check(path string, inputs ...string) error {
	if path == "" || isStream(path) {
		return nil
	}
	if out, err := os.Stat(path); err == nil {
		for _, input := range inputs {
			if in, err := os.Stat(input); err == nil && os.SameFile(in, out) {
				return fmt.Errorf("%s is an input, and would be overwritten; choose another name", path)
			}
		}
	}
	f, err := Create(path)
	if err == nil {
		f.Discard()
	}
	return err
}

// CheckAll is Check for several outputs, which must also differ.
func CheckAll(paths []string, inputs ...string) error {
	named := map[string]bool{}
	for _, path := range paths {
		if err := Check(path, inputs...); err != nil {
			return err
		}
		full, _ := filepath.Abs(path) // it fails only where Check has
		if path != "" && named[full] {
			return fmt.Errorf("%s is named for two outputs; give each its own file", path)
		}
		named[full] = true
	}
	return nil
}

// CheckFolder refuses a new folder that is named like a file, as its flag was
// probably taken for another. remedy says how to get such a file.
func CheckFolder(flag, path, remedy string) error {
	extensions := []string{".csv", ".tsv", ".parquet", ".json", ".safetensors", ".md", ".png", ".svg", ".pdf"}
	if _, err := os.Stat(path); err == nil || !slices.Contains(extensions, strings.ToLower(filepath.Ext(path))) {
		return nil
	}
	return fmt.Errorf("%s takes a folder, and %s is named like a file; %s", flag, path, remedy)
}

// MakeFolder makes the folder that a flag names.
func MakeFolder(flag, path string) error {
	if err := CheckFolder(flag, path, "leave out the extension"); err != nil {
		return err
	}
	if err := os.MkdirAll(path, 0o777); err != nil {
		return fmt.Errorf("%s %s cannot be made (%w); name a folder that you can write to", flag, path, errors.Unwrap(err))
	}
	return nil
}

// failure names the user's path, not the temporary one.
func failure(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot write %s: %w; choose a writable folder that exists and has room", path, err)
}
