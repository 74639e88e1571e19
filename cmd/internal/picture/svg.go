package picture

import (
	"bytes"
	"io"

	"gonum.org/v1/plot/vg/vgsvg"
)

// svgCanvas corrects the type of an embedded image. vgsvg calls its PNG a JPEG,
// and librsvg then draws nothing.
type svgCanvas struct{ *vgsvg.Canvas }

// WriteTo implements io.WriterTo.
func (c svgCanvas) WriteTo(w io.Writer) (int64, error) {
	var text bytes.Buffer
	if _, err := c.Canvas.WriteTo(&text); err != nil {
		return 0, err
	}
	n, err := w.Write(bytes.ReplaceAll(text.Bytes(), []byte(`href="data:image/jpg;`), []byte(`href="data:image/png;`)))
	return int64(n), err
}
