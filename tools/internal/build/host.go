package build

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// offered are the libraries that a machine without a GPU often lacks, with the stand-in for each.
var offered = map[string]string{
	"libcuda.so": "libcuda.so.1", "libcublas.so": "libcublas.so.13", "libcublasLt.so": "libcublasLt.so.13",
	"libcudnn.so": "libcudnn.so.9",
}

func (s settings) libraryFolder() string { return filepath.Join(s.Scratch, "lib") }

// offerLibraries fills the folder that a linker searches after the project's own.
func (s settings) offerLibraries(standIns string) error {
	if err := os.Mkdir(s.libraryFolder(), 0o700); err != nil {
		return err
	}
	// The stand-ins need libwarpsim.so in turn.
	err := os.Symlink(filepath.Join(standIns, "libwarpsim.so"), filepath.Join(s.libraryFolder(), "libwarpsim.so"))
	for name, standIn := range offered {
		if err == nil {
			err = os.Symlink(filepath.Join(standIns, standIn), filepath.Join(s.libraryFolder(), name))
		}
	}
	if err != nil {
		return err
	}
	// NVTX is now headers alone, so its library is an empty archive.
	return os.WriteFile(filepath.Join(s.libraryFolder(), "libnvToolsExt.a"), []byte("!<arch>\n"), 0o600)
}

// hostCall is one call of a C or C++ compiler, by the build or by nvcc.
type hostCall struct {
	settings
	// shadowed says that our headers have been put in front of the toolkit's.
	shadowed bool
	// linksOffered says that the call names one of the libraries that we offer.
	linksOffered bool
	linksRuntime bool
	// includeFolders and libraryFolders are those that the call names.
	includeFolders, libraryFolders []string
	// last are the options to add at the end.
	last []string
}

// hostArguments makes NVIDIA's static libraries shared, and puts our headers in front of the toolkit's.
func (s settings) hostArguments(args []string) ([]string, error) {
	c := hostCall{settings: s}
	words, err := c.edit(wordsOf(args...), 0)
	for _, folder := range filepath.SplitList(os.Getenv("CPATH")) { // which is searched after every -I
		if err == nil {
			var shadow []word
			shadow, err = c.shadow("-I", folder)
			words = append(words, shadow...)
		}
	}
	if folder := inTargets(c.includeFolders, "include", "cuda_runtime.h"); folder != "" && !c.shadowed && err == nil {
		var shadow []word
		shadow, err = c.shadow("-I", folder)
		words = slices.Concat(words, shadow, wordsOf("-I", folder))
	}
	if folder := inTargets(c.libraryFolders, "lib", "libcudart.so"); folder != "" && c.linksRuntime {
		c.last = append(c.last, "-L"+folder)
	}
	if c.linksOffered {
		c.last = append(c.last, "-L"+s.libraryFolder(), "-Xlinker", "-rpath-link="+s.libraryFolder())
	}
	if c.linksRuntime { // CUDA 13's launch code needs C++'s library, which a C compiler leaves out
		c.last = append(c.last, "-Wl,--push-state,--as-needed,-lstdc++,--pop-state")
	}
	return append(textsOf(words), c.last...), err
}

// hostTarget is a toolkit's name for this kind of computer.
var hostTarget = map[string]string{"amd64": "x86_64-linux", "arm64": "sbsa-linux"}[runtime.GOARCH]

// inTargets finds a toolkit's folder that holds a file, under "targets" beside one of the folders named. NVIDIA's
// installer links "include" and "lib64" there, and projects count on it, but conda's packages do not.
func inTargets(named []string, folder, file string) string {
	for _, name := range named {
		root, last := filepath.Split(strings.TrimRight(name, "/"))
		found := filepath.Join(root, "targets", hostTarget, folder)
		if _, err := os.Stat(within(found, file)); err == nil && strings.TrimSuffix(last, "64") == folder {
			return found
		}
	}
	return ""
}

var folderOption = pattern(`^(-I|-isystem|-L)(.*)`)

func (c *hostCall) edit(words []word, depth int) (edited []word, err error) {
	for i, w := range words {
		if match := folderOption().FindStringSubmatch(w.text); match != nil {
			folder := match[2]
			if folder == "" && i+1 < len(words) {
				folder = words[i+1].text
			}
			if match[1] == "-L" {
				c.libraryFolders = append(c.libraryFolders, folder)
			} else {
				shadow, err := c.shadow(match[1], folder)
				if err != nil {
					return nil, err
				}
				edited, c.includeFolders = append(edited, shadow...), append(c.includeFolders, folder)
			}
		}
		text := w.text
		if file, isFile := strings.CutPrefix(text, "@"); isFile {
			if file, err = c.editFile(file, depth, c.edit); err != nil {
				return nil, err
			}
			text = "@" + file
		} else if i > 0 && words[i-1].text == "-l" {
			text = strings.TrimPrefix(c.shared("-l"+text), "-l")
		} else if strings.HasPrefix(text, "-Wl,") {
			parts := strings.Split(text, ",")
			for j, part := range parts {
				parts[j] = c.shared(part)
			}
			text = strings.Join(parts, ",")
		} else {
			text = c.shared(text)
		}
		if text != w.text {
			w = wordsOf(text)[0]
		}
		edited = append(edited, w)
	}
	return edited, nil
}

var staticLibrary = pattern(`^(?:-l(cudart|cublas|cublasLt|cudnn)_static|` +
	`(-l:|.*/|)lib(cudart|cublas|cublasLt|cudnn)_static\.a)$`)

// shared returns the shared library for an argument that names a static one, and any other argument as it is.
func (c *hostCall) shared(argument string) string {
	if match := staticLibrary().FindStringSubmatch(argument); match != nil {
		argument = "-l" + match[1] + match[3]
		if folder := match[2]; match[3] != "" && folder != "-l:" {
			c.last = append(c.last, "-L"+cmp.Or(folder, "."))
		}
	}
	if name, isLibrary := strings.CutPrefix(argument, "-l"); isLibrary {
		c.linksOffered = c.linksOffered || offered["lib"+name+".so"] != "" || name == "nvToolsExt"
		c.linksRuntime = c.linksRuntime || name == "cudart"
	}
	return argument
}

// within is filepath.Join without its cleaning, which misreads "link/..", as in the paths that nvcc makes.
func within(folder, name string) string { return cmp.Or(folder, ".") + "/" + name }

// shadow returns the options to put before those that name a folder of headers, if it is the toolkit's.
func (c *hostCall) shadow(option, folder string) ([]word, error) {
	if c.shadowed || slices.ContainsFunc([]string{"cuda_runtime.h", "cuda.h", "driver_types.h"}, func(name string) bool {
		_, err := os.Stat(within(folder, name))
		return err != nil
	}) {
		return nil, nil
	}
	c.shadowed = true
	ours, err := c.headersFor(folder)
	// CUDA 13 moved Thrust, CUB and libcu++ to where only nvcc looks.
	c.last = append(c.last, "-idirafter", within(folder, "cccl"))
	return wordsOf(option, ours), err
}
