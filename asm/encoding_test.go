package asm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

var (
	// An encoding in neon_arm64.h: the macro's call, and the instruction that it claims to be.
	encoding = regexp.MustCompile(`(?m)^#define (\w+\([a-z, ]+\)) +ENCODE\(.*\) +// (.*?)\r?$`)
	// The operands k, m, n and d stand alone; a lane's type follows a dot.
	operand = regexp.MustCompile(`[DH]\(d\)|[ (\[#][kmnd]\b`)
	// A line of go tool objdump -gnu ends with the instruction in Arm's syntax.
	disassembly = regexp.MustCompile(`(?m)// (.*?)\s*$`)
)

// fill puts numbers in place of the operands in text, with vector before those of registers.
func fill(text, vector string, values map[byte]int) string {
	return operand.ReplaceAllStringFunc(text, func(found string) string {
		lead, name := found[:1], found[1]
		switch name {
		case '(':
			return fmt.Sprint(strings.ToLower(lead), values['d'])
		case 'k':
			return fmt.Sprint(lead, values[name])
		}
		return fmt.Sprint(lead, vector, values[name])
	})
}

func goTool(t *testing.T, args ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), "go", append([]string{"tool"}, args...)...)
	cmd.Env = append(os.Environ(), "GOOS="+runtime.GOOS, "GOARCH=arm64")
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("go tool %s: %v\n%s", args[0], err, out)
	}
	return string(out)
}

func TestNEONEncodingsDisassembleAsClaimed(t *testing.T) {
	if testing.Short() {
		t.Skip("the go command builds objdump on first use")
	}
	header, err := os.ReadFile("neon_arm64.h")
	if err != nil {
		t.Fatal(err)
	}
	macros := encoding.FindAllStringSubmatch(string(header), -1)
	if uses := strings.Count(string(header), "ENCODE(") - 1; len(macros) != uses {
		t.Fatalf("%d of the %d encodings name their instruction", len(macros), uses)
	}

	// Between them, the two choices set and clear every bit of each register's field.
	var calls, claims []string
	for _, values := range []map[byte]int{{'m': 21, 'n': 3, 'd': 24, 'k': 1}, {'m': 10, 'n': 28, 'd': 7, 'k': 2}} {
		for _, macro := range macros {
			calls, claims = append(calls, fill(macro[1], "", values)), append(claims, fill(macro[2], "v", values))
		}
	}
	folder := t.TempDir()
	source, object := filepath.Join(folder, "all.s"), filepath.Join(folder, "all.o")
	program := "#include \"neon_arm64.h\"\nTEXT ·all(SB), $0\n" + strings.Join(calls, "\n") + "\n"
	if err := os.WriteFile(source, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	goTool(t, "asm", "-p", "asm", "-I", ".", "-o", object, source)

	decoded := disassembly.FindAllStringSubmatch(goTool(t, "objdump", "-gnu", object), -1)
	if len(decoded) < len(claims) {
		t.Fatalf("%d of %d words are instructions", len(decoded), len(claims))
	}
	for i, claim := range claims {
		if got := decoded[i][1]; got != claim {
			t.Errorf("%s is %q, not %q", calls[i], got, claim)
		}
	}
}
