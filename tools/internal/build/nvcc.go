package build

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
)

// newestArchitecture is the last one whose PTX the executor has.
const newestArchitecture = 90

func (s settings) runNVCC(path, name string, args []string) error {
	if err := os.WriteFile(s.markOfNVCC(), nil, 0o600); err != nil {
		return err
	}
	call := nvccCall{settings: s}
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, wrapNVCC+"=") })
	for _, variable := range []string{"NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"} {
		if flags := os.Getenv(variable); flags != "" {
			kept, err := call.filter(split(flags), 0)
			if err != nil {
				return err
			}
			environment = append(environment, variable+"="+spell(kept))
		}
	}
	args, err := call.arguments(args)
	if err != nil {
		return err
	}
	var diagnostics head
	command := &exec.Cmd{
		Path: path, Args: append([]string{name}, args...), Env: environment,
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: io.MultiWriter(os.Stderr, &diagnostics),
	}
	if err = command.Run(); err != nil {
		fmt.Fprint(os.Stderr, explainReferences(string(diagnostics)))
	}
	return err
}

// head keeps the start of what is written to it.
type head []byte

func (h *head) Write(data []byte) (int, error) {
	const most = 1 << 20
	*h = append(*h, data[:min(len(data), most-len(*h))]...)
	return len(data), nil
}

// nvccCall is what one call's options ask for.
type nvccCall struct {
	settings
	// specific says that the project wants the features of the GPU's own architecture alone, as with sm_90a.
	specific bool
	// beforeVolta says that it asks for a GPU whose votes and shuffles have no mask.
	beforeVolta bool
	// oneImage says that the output holds one kind of code.
	oneImage         bool
	debug, noRuntime bool
}

// arguments replaces the options for architectures, runtime and line information with ours.
func (c *nvccCall) arguments(args []string) ([]string, error) {
	kept, err := c.filter(wordsOf(args...), 0)
	if len(args) == 0 || err != nil {
		return nil, err
	}
	target := strconv.Itoa(c.target())
	if c.specific {
		target += "a"
	}
	// The machine code gives each kernel's true number of registers.
	ours := []string{fmt.Sprintf("-gencode=arch=compute_%s,code=[sm_%[1]s,compute_%[1]s]", target)}
	if c.oneImage {
		ours = []string{"-arch=sm_" + target}
	}
	if !c.debug { // which has lines already, and warns of both
		ours = append(ours, "-lineinfo")
	}
	if !c.noRuntime {
		ours = append(ours, "-cudart=shared")
	}
	if c.beforeVolta {
		ours = append(ours, "-DWARPSIM_BEFORE_VOLTA")
	}
	return append(ours, textsOf(kept)...), nil
}

func (c *nvccCall) target() int { return min(c.Architecture, newestArchitecture) }

// passesOptions lists the options whose value is another tool's option, and may look like one of nvcc's.
var passesOptions = strings.Fields(`-Xcompiler --compiler-options -Xlinker --linker-options -Xarchive --archive-options
	-Xptxas --ptxas-options -Xnvlink --nvlink-options -Xfatbin -Xcudafe -Xcicc -run-args --run-args`)

// filter notes what some options ask for, and returns those that stay.
func (c *nvccCall) filter(words []word, depth int) (kept []word, err error) {
	for i := 0; i < len(words); i++ {
		start := i
		name, joined, isJoined := strings.Cut(words[i].text, "=")
		value := func() string {
			if isJoined || i+1 == len(words) {
				return joined
			}
			i++
			return words[i].text
		}
		switch name {
		case "-arch", "--gpu-architecture", "-code", "--gpu-code", "-gencode", "--generate-code":
			c.noteArchitectures(value())
			continue
		case "-lineinfo", "--generate-line-info":
			continue
		case "-dlto", "--dlink-time-opt", "-lto", "--lto", "-gen-opt-lto", "--gen-opt-lto": // these embed no PTX
			continue
		case "-cudart", "--cudart":
			if c.noRuntime = value() == "none"; !c.noRuntime {
				continue
			}
		case "-optf", "--options-file":
			files := strings.Split(value(), ",")
			for j, file := range files {
				if files[j], err = c.editFile(file, depth, c.filter); err != nil {
					return nil, err
				}
			}
			kept = append(kept, wordsOf(name, strings.Join(files, ","))...)
			continue
		case "-G", "--device-debug":
			c.debug = true
		case "-ptx", "--ptx", "-cubin", "--cubin", "-optix-ir", "--optix-ir":
			c.oneImage = true
		default:
			if slices.Contains(passesOptions, name) {
				value()
			}
		}
		kept = append(kept, words[start:i+1]...)
	}
	return kept, nil
}

var architecturePattern = pattern(`(?:sm|compute|lto)_(\d+)(a?)`)

func (c *nvccCall) noteArchitectures(value string) {
	const volta = 70
	for _, match := range architecturePattern().FindAllStringSubmatch(value, -1) {
		number, _ := strconv.Atoi(match[1]) // an overflow gives the largest number
		c.specific = c.specific || number == c.target() && match[2] == "a"
		c.beforeVolta = c.beforeVolta || number < volta
	}
}
