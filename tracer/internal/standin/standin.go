// Package standin builds the libraries that take the place of NVIDIA's in a program. They hold no logic: each function
// sends its name and raw arguments over the channel.
package standin

import (
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

//go:embed c
var sources embed.FS

// Library is a shared library to stand in for. Its index in the list comes with each of its calls.
type Library struct {
	// Soname is the name that programs ask for, and Aliases are further ones.
	Soname  string
	Aliases []string
	// Version is the version of every symbol, or "" if they have none.
	Version string
	// Symbols are the functions to forward, separated by white space. Repeats are harmless.
	Symbols string
	// Runtime adds the functions that libcudart answers by itself.
	Runtime bool
}

// Built is a folder of compiled libraries.
type Built struct {
	folder    string
	temporary bool
}

// Environment returns the variable that makes a process and its children load the libraries.
func (b Built) Environment() string {
	audit := filepath.Join(b.folder, "redirect.so")
	if others := os.Getenv("LD_AUDIT"); others != "" {
		audit += ":" + others
	}
	return "LD_AUDIT=" + audit
}

// Release removes the libraries if they could not be cached.
func (b Built) Release() {
	if b.temporary {
		_ = os.RemoveAll(b.folder)
	}
}

// Build returns the libraries from the user's cache, and compiles them first if they are not there.
func Build(libraries []Library) (Built, error) {
	cache, err := os.UserCacheDir()
	if err != nil || strings.Contains(cache, ":") { // the loader splits its list at colons
		return buildUncached(libraries)
	}
	cache = filepath.Join(cache, "warpsim")
	folder := filepath.Join(cache, "libraries-"+fingerprint(cache, libraries))
	if isWhole(folder, libraries) {
		return Built{folder: folder}, nil
	}
	_ = os.MkdirAll(cache, 0o700) // a failure shows in the next step
	work, err := os.MkdirTemp(cache, "building-")
	if err != nil {
		return buildUncached(libraries)
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := compile(work, folder, libraries); err != nil {
		return Built{}, err
	}
	// Each file appears whole, and runs that build at the same time put equal files in the same places.
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return Built{}, err
	}
	for _, name := range fileNames(libraries) {
		if err := os.Rename(filepath.Join(work, name), filepath.Join(folder, name)); err != nil {
			return Built{}, err
		}
	}
	return Built{folder: folder}, nil
}

// buildUncached serves a user whose cache folder is missing or read-only, as is common in containers.
func buildUncached(libraries []Library) (Built, error) {
	folder, err := os.MkdirTemp("", "warpsim-libraries-")
	if err != nil {
		return Built{}, fmt.Errorf("making a folder for the stand-in CUDA libraries: %w", err)
	}
	built := Built{folder, true}
	if err := compile(folder, folder, libraries); err != nil {
		built.Release()
		return Built{}, err
	}
	return built, nil
}

func fileNames(libraries []Library) []string {
	names := []string{"libwarpsim.so", "redirect.so"}
	for _, library := range libraries {
		names = append(names, library.Soname)
	}
	return names
}

func isWhole(folder string, libraries []Library) bool {
	return !slices.ContainsFunc(fileNames(libraries), func(name string) bool {
		info, err := os.Stat(filepath.Join(folder, name))
		return err != nil || info.Size() == 0
	})
}

func fingerprint(cache string, libraries []Library) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, cache, runtime.GOARCH, libraries, compilerFlags)
	files, _ := sources.ReadDir("c")
	for _, file := range files {
		text, _ := sources.ReadFile("c/" + file.Name())
		_, _ = hash.Write(text)
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:10])
}

var compilerFlags = []string{"-std=gnu11", "-O1", "-shared", "-fPIC", "-Wl,-z,nodelete"}

// compile builds, in the folder work, libraries that will be loaded from the folder home.
func compile(work, home string, libraries []Library) error {
	compiler, err := findCompiler()
	if err != nil {
		return err
	}
	files, _ := fs.Sub(sources, "c")
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	b := builder{compiler: compiler, folder: work}
	b.link("libwarpsim.so", "channel.c", "-pthread", "-ldl")
	var redirects strings.Builder
	for _, name := range append([]string{"libwarpsim.so"}, fileNames(libraries)[2:]...) {
		fmt.Fprintf(&redirects, "{%q, %s},\n", name, cString(filepath.Join(home, name)))
	}
	for index, library := range libraries {
		for _, alias := range library.Aliases {
			fmt.Fprintf(&redirects, "{%q, %s},\n", alias, cString(filepath.Join(home, library.Soname)))
		}
		b.standIn(index, library)
	}
	b.write("redirects.h", redirects.String())
	b.link("redirect.so", "redirect.c", "-nostdlib", "-ffreestanding", "-fno-stack-protector")
	return b.err
}

func findCompiler() (string, error) {
	for _, name := range []string{"cc", "gcc", "clang", os.Getenv("CC")} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", errors.New("running a CUDA program needs a C compiler once, to build the stand-in CUDA libraries, " +
		"and there is no cc on PATH: install gcc or clang, or set CC")
}

func cString(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&quoted, `\%03o`, b)
	}
	return `"` + quoted.String() + `"`
}

// builder does nothing more after its first error.
type builder struct {
	compiler, folder string
	err              error
}

func (b *builder) standIn(index int, library Library) {
	symbols := slices.Compact(slices.Sorted(strings.FieldsSeq(library.Symbols)))
	b.write("symbols.h", "stub "+strings.Join(symbols, "\nstub ")+"\n")
	b.write("versions.map", library.Version+" { global: *; };\n")
	inputs := []string{"stubs.S", fmt.Sprint("-DLIBRARY=", index), "-Wl,--version-script=versions.map", "libwarpsim.so"}
	if library.Runtime {
		inputs = append(inputs, "runtime.c")
	}
	b.link(library.Soname, inputs...)
}

func (b *builder) write(name, text string) {
	if b.err == nil {
		b.err = os.WriteFile(filepath.Join(b.folder, name), []byte(text), 0o600)
	}
}

func (b *builder) link(soname string, inputs ...string) {
	if b.err != nil {
		return
	}
	command := exec.Command(b.compiler, slices.Concat(compilerFlags, []string{"-Wl,-soname," + soname, "-o", soname},
		inputs)...)
	command.Dir = b.folder
	if output, err := command.CombinedOutput(); err != nil {
		b.err = fmt.Errorf("building the stand-in %s with %s: %w\n%s", soname, b.compiler, err, output)
	}
}
