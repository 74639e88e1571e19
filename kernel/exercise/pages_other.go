//go:build !unix

package exercise

// guarded has no inaccessible pages here: the bands still show stray writes,
// but stray reads pass.
func guarded(size, _ int) region { return region{make([]byte, size), func() {}} }
