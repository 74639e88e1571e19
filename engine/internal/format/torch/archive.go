package torch

import (
	"archive/zip"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"path"
	"strings"

	"github.com/crease/crease/engine/internal/format/tensor"
)

// blob is the bytes of one storage.
type blob struct {
	size int64
	open func() (io.Reader, error)
}

// archive is a file's pickle, and the storages that the pickle refers to.
type archive struct {
	root      any
	blobs     map[string]blob
	bigEndian bool
}

// openZip reads what PyTorch has written since 1.6: NAME/data.pkl and NAME/data/KEY.
func openZip(r io.ReaderAt, size int64) (*archive, error) {
	members, err := tensor.OpenZip(r, size)
	if err != nil {
		return nil, err
	}
	a := &archive{blobs: map[string]blob{}}
	var pickle *zip.File
	for _, member := range members {
		switch _, name, _ := strings.Cut(member.Name, "/"); {
		case name == "data.pkl":
			pickle = member
		case name == "constants.pkl":
			return nil, errors.New("it is a TorchScript program; save model.state_dict(), or export the model to ONNX")
		case name == "byteorder":
			a.bigEndian = member.UncompressedSize64 == uint64(len("big"))
		case path.Dir(name) == "data":
			a.blobs[path.Base(name)] = blob{int64(member.UncompressedSize64), func() (io.Reader, error) { return member.Open() }}
		}
	}
	if pickle == nil {
		return nil, errors.New("it is a zip archive without the data.pkl of torch.save; give the file its own format's extension")
	}
	text, err := pickle.Open()
	if err != nil {
		return nil, tensor.Damaged(err)
	}
	u := newUnpickler(text)
	if a.root, err = u.load(); err != nil {
		return nil, err
	}
	if _, err := io.Copy(io.Discard, u.r); err != nil { // reaching the end checks the checksum
		return nil, tensor.Damaged(err)
	}
	return a, nil
}

// legacyMagic is the number that the first pickle of an older file holds.
const legacyMagic = "\x6c\xfc\x9c\x46\xf9\x20\x6a\xa8\x50\x19"

// openLegacy reads five pickles (the magic number, a version, the system, the
// object and its storages' keys), then each storage's length and values.
func openLegacy(r io.ReaderAt, size int64) (*archive, error) {
	u := newUnpickler(io.NewSectionReader(r, 0, size))
	var pickles [5]any
	for i := range pickles {
		var err error
		if pickles[i], err = u.load(); err != nil {
			return nil, err
		}
	}
	valueSize := map[string]int64{}
	for _, o := range u.references {
		if s, err := storageOf(o); err == nil {
			valueSize[s.key] = int64(s.stored.Size)
		}
	}
	a, offset := &archive{root: pickles[3], blobs: map[string]blob{}}, u.used
	for _, item := range asObject(pickles[4]).items {
		key, _ := item.(string)
		var length [8]byte
		_, err := r.ReadAt(length[:], offset)
		n, start := binary.LittleEndian.Uint64(length[:]), offset+8
		if err != nil || valueSize[key] == 0 || n > uint64((size-start)/valueSize[key]) {
			return nil, tensor.Damaged(fmt.Errorf("storage %.40q is missing or of an unknown type", key))
		}
		bytes := int64(n) * valueSize[key]
		a.blobs[key] = blob{bytes, func() (io.Reader, error) { return io.NewSectionReader(r, start, bytes), nil }}
		offset = start + bytes
	}
	return a, nil
}
