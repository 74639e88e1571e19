//go:build unix

package exercise

import "golang.org/x/sys/unix"

// guarded maps size bytes between two inaccessible pages.
func guarded(size, page int) region {
	all, err := unix.Mmap(-1, 0, size+2*page, unix.PROT_NONE, unix.MAP_ANON|unix.MAP_PRIVATE)
	if err != nil {
		panic(err)
	}
	usable := all[page : page+size]
	if err := unix.Mprotect(usable, unix.PROT_READ|unix.PROT_WRITE); err != nil {
		panic(err)
	}
	return region{usable, func() { _ = unix.Munmap(all) }}
}
