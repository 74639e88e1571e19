package bench

import (
	"cmp"
	"regexp"
	"runtime"
	"runtime/debug"

	"github.com/klauspost/cpuid/v2"
)

// Origin says which build of crease runs, and on what.
type Origin struct {
	Version string `json:"version"`
	Commit  string `json:"commit"`
	Go      string `json:"go"`
	OS      string `json:"os"`
	Arch    string `json:"arch"`
	CPU     string `json:"cpu"`
}

const unknown = "unknown"

// Here describes this process.
func Here() Origin {
	o := Origin{unknown, unknown, runtime.Version(), runtime.GOOS, runtime.GOARCH, cmp.Or(cpuid.CPU.BrandName, unknown)}
	if info, ok := debug.ReadBuildInfo(); ok {
		o.Version, o.Commit = cmp.Or(info.Main.Version, unknown), commit(info)
	}
	return o
}

var pseudoVersion = regexp.MustCompile(`\d{14}-([0-9a-f]{12})$`)

// commit is what Go recorded in a checkout. Go install records only a version,
// which ends in the commit or is its tag.
func commit(info *debug.BuildInfo) string {
	revision, mark := unknown, ""
	if match := pseudoVersion.FindStringSubmatch(info.Main.Version); match != nil {
		revision = match[1]
	} else if info.Main.Sum != "" {
		revision = info.Main.Version
	}
	for _, s := range info.Settings {
		switch {
		case s.Key == "vcs.revision":
			revision = s.Value
		case s.Key == "vcs.modified" && s.Value == "true":
			mark = "-dirty"
		}
	}
	return revision + mark
}
