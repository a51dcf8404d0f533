// Package validate compares simulated launches with those that a real GPU's profiler measured.
package validate

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/warpsim/warpsim/tools/internal/metricname"
)

// Case is a folder with a check.json, and what was measured of it.
type Case struct {
	Folder string
	// Name is the folder's own name after its parent's, as in kernels/saxpy.
	Name string
	// Warm is set if the caches were kept between launches. Arguments are those of a program.
	Warm      bool
	Arguments []string
	Measured  []Launch
}

// Launch is a kernel's name and its counters.
type Launch struct {
	Kernel  string
	Metrics map[string]float64
}

// LaunchFile returns the path of the case's input, or "" if that is a program.
func (c *Case) LaunchFile() string {
	path := filepath.Join(c.Folder, "launch.json")
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return ""
	}
	return path
}

// Find returns the timed cases at or below some folders that were measured, and counts those that were not. A case's
// measurements are in FOLDER/FILE, below results unless that is "".
func Find(folders []string, results, file string) (cases []Case, unmeasured int, err error) {
	var all []string
	for _, folder := range folders {
		found, err := casesBelow(folder)
		if err != nil {
			return nil, 0, err
		}
		all = append(all, found...)
	}
	slices.Sort(all)
	lacking := ""
	for _, folder := range slices.Compact(all) {
		c, timed, err := readCase(folder)
		if err != nil {
			return nil, 0, err
		} else if !timed {
			continue
		}
		path := filepath.Join(results, folder, file)
		if c.Measured, err = readLaunches(path); err != nil {
			return nil, 0, err
		} else if len(c.Measured) == 0 {
			lacking, unmeasured = path, unmeasured+1
			continue
		}
		cases = append(cases, c)
	}
	if cases == nil && lacking == "" {
		return nil, 0, errors.New(`no case has "timed": true in its check.json`)
	} else if cases == nil {
		return nil, 0, fmt.Errorf("no case has measured launches, which would be in files such as %s", lacking)
	}
	return cases, unmeasured, nil
}

func casesBelow(root string) (folders []string, err error) {
	// With the separator, a root that is a link is followed.
	err = filepath.WalkDir(root+string(filepath.Separator), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == "check.json" {
			folders = append(folders, filepath.Dir(path))
		}
		return err
	})
	if err == nil && folders == nil {
		err = fmt.Errorf("no case in %s: a case is a folder with a check.json", root)
	}
	return folders, err
}

func readCase(folder string) (c Case, timed bool, err error) {
	var check struct {
		Timed, Warm bool
		Args        []string
	}
	if err := readJSON(filepath.Join(folder, "check.json"), &check); err != nil {
		return c, false, err
	}
	whole, err := filepath.Abs(folder)
	name := filepath.Base(filepath.Dir(whole)) + "/" + filepath.Base(whole)
	return Case{Folder: folder, Name: name, Warm: check.Warm, Arguments: check.Args}, check.Timed, err
}

// readLaunches returns none if there is no such file.
func readLaunches(path string) (launches []Launch, err error) {
	var file struct{ Launches []map[string]json.RawMessage }
	if err := readJSON(path, &file); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	for i, fields := range file.Launches {
		launch := Launch{Metrics: map[string]float64{}}
		for name, field := range fields {
			var number float64
			switch {
			case name == "kernel":
				err = json.Unmarshal(field, &launch.Kernel)
			case json.Unmarshal(field, &number) == nil && number >= 0 && string(field) != "null":
				launch.Metrics[name] = number
			case !bytes.HasPrefix(field, []byte("[")): // a list is of single runs
				err = fmt.Errorf("%s is not a count", field)
			}
			if err != nil {
				return nil, fmt.Errorf("%s: launch %d: %s: %w", path, i, name, err)
			}
		}
		if launch.Metrics[metricname.Cycles] == 0 {
			return nil, fmt.Errorf("%s: launch %d has no %s", path, i, metricname.Cycles)
		}
		launches = append(launches, launch)
	}
	return launches, nil
}

func readJSON[T any](path string, into *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\ufeff")), into); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}
