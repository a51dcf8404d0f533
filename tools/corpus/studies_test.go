//go:build unix

package corpus_test

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var updateStudies = flag.Bool("update-studies", false, "write the commands' outputs into docs/studies.md")

// conclusions hold what the page says of each study's output, in its order.
var conclusions = []func(t *testing.T, output string, status int){
	func(t *testing.T, output string, status int) {
		const grid = 504_000 * 4
		speedups, reads := column(t, output, `(?m)^\d.* ([\d.]+)x `), column(t, output, `(?m)^\d.*x +([\d,]+)`)
		writes := column(t, output, `(?m)^\d.* ([\d,]+)$`)
		if status != 0 || len(reads) != 4 || speedups[3] < 1.1 || reads[1]+writes[1] < 2*grid || reads[3]+writes[3] > 1.1*grid {
			t.Error("the grids should fit in 20 MiB and not in 5")
		}
	},
	func(t *testing.T, output string, status int) {
		narrow, needs := column(t, output, `(?m)^ *\d+ +([\d.]+) us`), column(t, output, `(?m)us +(\d+) ch$`)
		if status != 0 || len(needs) != 4 || needs[0] >= needs[3] || narrow[1] > 1.1*narrow[3] || narrow[0] < 1.2*narrow[3] {
			t.Error("faster tensor cores should need more channels, and gain nothing with few")
		}
	},
	func(t *testing.T, output string, status int) {
		if status != 1 || !regexp.MustCompile(`Main changes\n +bank conflicts 0 -> .*\n +kernel.cu:13 `).MatchString(output) {
			t.Error("diff should fail, and name the bank conflicts and their line")
		}
	},
}

// column returns the number that each match of a pattern captures.
func column(t *testing.T, output, pattern string) (numbers []float64) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(output, -1) {
		number, err := strconv.ParseFloat(strings.ReplaceAll(match[1], ",", ""), 64)
		check(t, err)
		numbers = append(numbers, number)
	}
	return numbers
}

func TestStudies(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip(err)
	}
	root, err := filepath.Abs(repositoryRoot)
	check(t, err)
	program := enterStudyFolder(t, "studies")
	here, err := os.Getwd()
	check(t, err)
	check(t, os.Symlink(program, "warpsim"))
	check(t, os.Symlink(filepath.Join(root, "tools"), "tools"))
	t.Setenv("PATH", here+":"+os.Getenv("PATH"))
	path := filepath.Join(root, "docs", "studies.md")
	page, err := os.ReadFile(path)
	check(t, err)

	text := string(page)
	studies := regexp.MustCompile("(?s)```sh\n(.*?)```\n\n```text\n(.*?)```").FindAllStringSubmatch(text, -1)
	if len(studies) != len(conclusions) {
		t.Fatalf("the page has %d studies", len(studies))
	}
	for i, study := range studies {
		commands, shown := study[1], study[2]
		var messages strings.Builder
		shell := exec.CommandContext(t.Context(), "sh", "-ec", commands)
		shell.Stderr = &messages
		output, _ := shell.Output() // the conclusion judges the status
		t.Run(strconv.Itoa(i), func(t *testing.T) {
			t.Logf("%s%s%s", commands, output, &messages)
			if strings.Count(commands, "\n") > 3 {
				t.Error("a study takes at most three commands")
			}
			conclusions[i](t, string(output), shell.ProcessState.ExitCode())
		})
		text = strings.Replace(text, study[0], strings.TrimSuffix(study[0], shown+"```")+asShown(string(output), shown)+"```", 1)
	}
	if *updateStudies && !t.Failed() {
		check(t, os.WriteFile(path, []byte(text), 0o666))
	}
}

// asShown cuts an output to the length of the one on the page, if that ends in dots.
func asShown(output, shown string) string {
	lines := strings.SplitAfter(output, "\n")
	if kept := strings.Count(shown, "\n") - 1; strings.HasSuffix(shown, "\n...\n") && kept < len(lines) {
		return strings.Join(lines[:kept], "") + "...\n"
	}
	return output
}
