// Package golden reads the corpus's cases and judges a simulator's results against what the H100 did.
package golden

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
)

// Case is a folder of the corpus, with the keys of its check.json.
type Case struct {
	Dir     string          `json:"-"`
	Outputs map[string]Rule `json:"outputs"`
	Whole   bool            `json:"whole"` // h100.npz holds whole buffers, not samples
	Warm    bool            `json:"warm"`  // caches were kept between launches
	Timed   bool            `json:"timed"` // the H100's counters were read
	Errors  []string        `json:"error"` // patterns that a fault case's message must match
	Flags   []string        `json:"flags"`
	Nvcc    []string        `json:"nvcc"` // a program's compiler flags
	Args    []string        `json:"args"`
}

// measurements is a case's h100.json.
type measurements struct {
	SHA256   map[string]string `json:"sha256"`
	Launches []struct {
		Cycles       float64 `json:"gpc__cycles_elapsed.max"`
		Instructions float64 `json:"smsp__inst_executed.sum"`
	} `json:"launches"`
}

// Load reads the case in dir.
func Load(dir string) (Case, error) {
	c, err := readJSON[Case](filepath.Join(dir, "check.json"))
	if err == nil && len(c.Outputs) == 0 && len(c.Errors) == 0 && len(c.Nvcc) == 0 {
		err = fmt.Errorf("%s: check.json has no outputs, error patterns or nvcc flags", dir)
	}
	c.Dir = dir
	return c, err
}

func readJSON[T any](path string) (value T, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(text, &value); err != nil {
		return value, fmt.Errorf("%s: %w", path, err)
	}
	return value, nil
}

// LaunchFile is the path of the case's input.
func (c Case) LaunchFile() string { return filepath.Join(c.Dir, "launch.json") }

// IsFault reports whether the case must end in an error message.
func (c Case) IsFault() bool { return len(c.Errors) > 0 }

func (c Case) measurements() (measurements, error) {
	return readJSON[measurements](filepath.Join(c.Dir, "h100.json"))
}

// Cycles returns how long each launch took on the H100.
func (c Case) Cycles() ([]float64, error) {
	measured, err := c.measurements()
	var cycles []float64
	for _, launch := range measured.Launches {
		cycles = append(cycles, launch.Cycles)
	}
	return cycles, err
}

// Instructions returns the warp instructions that the H100 executed in all launches.
func (c Case) Instructions() (total float64, err error) {
	measured, err := c.measurements()
	for _, launch := range measured.Launches {
		total += launch.Instructions
	}
	return total, err
}

// CycleError is the sum of the launches' absolute errors over their measured sum, so that errors cannot cancel.
func CycleError(simulated, measured []float64) (float64, error) {
	if len(simulated) != len(measured) || len(measured) == 0 {
		return 0, fmt.Errorf("%d launches, the H100 ran %d", len(simulated), len(measured))
	}
	var off, total float64
	for i, cycles := range measured {
		off += math.Abs(simulated[i] - cycles)
		total += cycles
	}
	return off / total, nil
}

var goPanic = regexp.MustCompile(`goroutine \d+|panic:`)

// CheckFault judges how a fault case ended.
func (c Case) CheckFault(status int, stderr string) error {
	if status != 1 {
		return fmt.Errorf("exit status %d, not 1: %s", status, stderr)
	}
	if goPanic.MatchString(stderr) {
		return fmt.Errorf("the message is a Go panic: %s", stderr)
	}
	// The folder's name gives the cause away.
	folder := regexp.MustCompile(`\S*` + regexp.QuoteMeta(filepath.Base(c.Dir)) + `[/\\]`)
	message := folder.ReplaceAllString(stderr, "")
	for _, pattern := range c.Errors {
		found, err := regexp.MatchString("(?i)"+pattern, message)
		if err != nil {
			return err
		}
		if !found {
			return fmt.Errorf("the message lacks /%s/: %s", pattern, message)
		}
	}
	return nil
}
