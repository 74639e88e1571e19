package runfolder

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// writeSynced puts data on the disk under a temporary name, and then has place
// give it its own. A crash at any moment leaves the old file or the new one.
func writeSynced(path string, data []byte, place func(temporary, path string) error) (err error) {
	dir := filepath.Dir(path)
	defer func() {
		if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
			err = pathErr.Err
		}
		if err != nil {
			err = fmt.Errorf("cannot save in %s: %w; make it writable or make room, then repeat the command to resume", dir, err)
		}
	}()
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	file, err := os.Create(filepath.Join(dir, "."+rand.Text()+".tmp"))
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }() // gone already, after a rename
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err := place(file.Name(), path); err != nil {
		return err
	}
	// Not every system can sync a folder. There, a power cut may undo the last save.
	if folder, err := os.Open(dir); err == nil {
		_, _ = folder.Sync(), folder.Close()
	}
	return nil
}

// placeIfAbsent lets the first of several processes win, where there are hard links.
func placeIfAbsent(temporary, path string) error {
	if err := os.Link(temporary, path); err == nil || errors.Is(err, fs.ErrExist) {
		return nil
	}
	return os.Rename(temporary, path)
}
