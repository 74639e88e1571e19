package picture

import (
	"strings"
	"unicode"

	imagefont "golang.org/x/image/font"
	"golang.org/x/image/font/sfnt"
	"golang.org/x/image/math/fixed"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/vgpdf"
)

// pdfCanvas draws as outlines the labels that vgpdf would garble: it writes
// each byte of a string as one character.
type pdfCanvas struct{ *vgpdf.Canvas }

// FillString implements vg.Canvas.
func (c pdfCanvas) FillString(face font.Face, at vg.Point, label string) {
	if !strings.ContainsFunc(label, func(r rune) bool { return r > unicode.MaxASCII }) {
		c.Canvas.FillString(face, at, label)
		return
	}
	// At this size a glyph's coordinates are the font's own whole units.
	em := fixed.Int26_6(face.Face.UnitsPerEm())
	unit := face.Font.Size / vg.Length(em)
	var buffer sfnt.Buffer
	for _, r := range label {
		// A glyph that fails to load is left blank, as on the other canvases.
		glyph, _ := face.Face.GlyphIndex(&buffer, r)
		advance, _ := face.Face.GlyphAdvance(&buffer, glyph, em, imagefont.HintingNone)
		if segments, _ := face.Face.LoadGlyph(&buffer, glyph, em, nil); len(segments) > 0 {
			c.Fill(outline(segments, at, unit))
		}
		at.X += vg.Length(advance) * unit
	}
}

// outline places a TrueType glyph, whose y axis points down, at origin.
func outline(segments sfnt.Segments, origin vg.Point, unit vg.Length) vg.Path {
	var path vg.Path
	var pen vg.Point
	place := func(p fixed.Point26_6) vg.Point {
		return origin.Add(vg.Point{X: vg.Length(p.X), Y: -vg.Length(p.Y)}.Scale(unit))
	}
	for _, segment := range segments {
		point := place(segment.Args[0])
		switch segment.Op {
		case sfnt.SegmentOpMoveTo:
			path.Move(point)
		case sfnt.SegmentOpQuadTo:
			// PDF has only cubic curves, so raise the degree.
			control := point.Scale(2. / 3)
			point = place(segment.Args[1])
			path.CubeTo(pen.Scale(1./3).Add(control), point.Scale(1./3).Add(control), point)
		default:
			path.Line(point)
		}
		pen = point
	}
	return path
}
