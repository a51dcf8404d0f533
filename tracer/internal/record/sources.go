package record

import (
	"strings"

	"github.com/warpsim/warpsim/functional"
	"github.com/warpsim/warpsim/tracer/internal/launchfile"
)

const (
	maxSourceBytes     = 16 << 20
	maxSourceLineBytes = 200
)

// sources finds the text of the lines that a module's .loc directives name.
type sources struct {
	files launchfile.Files
	// ptx is the file that relative paths start beside. If it is "", they start in the working folder.
	ptx   string
	lines map[string][]string
}

// text returns a line without its indentation, or "" if it cannot be read.
func (s *sources) text(at functional.SourceLine) string {
	lines, known := s.lines[at.File]
	if !known {
		lines = s.read(at.File)
		s.lines[at.File] = lines
	}
	if at.Line < 1 || at.Line > len(lines) {
		return ""
	}
	text := strings.TrimSpace(strings.TrimPrefix(lines[at.Line-1], "\ufeff"))
	return strings.ToValidUTF8(text[:min(len(text), maxSourceLineBytes)], "\ufffd")
}

// read looks at the path that the compiler wrote, and then beside the PTX, which may come from another machine.
func (s *sources) read(path string) []string {
	for _, name := range []string{path, path[strings.LastIndexAny(path, `/\`)+1:]} {
		if data, err := s.files.ReadRegular(s.files.Beside(s.ptx, name), maxSourceBytes); err == nil {
			return strings.Split(string(data), "\n")
		}
	}
	return nil
}
