package build

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

//go:embed c/include
var headers embed.FS

// oldProperties are the fields that CUDA 13 removed from cudaDeviceProp. c/include/warpsim_runtime.h fills them.
var oldProperties = []string{
	"clockRate", "memoryClockRate", "deviceOverlap", "kernelExecTimeoutEnabled", "computeMode", "maxTexture1DLinear",
	"singleToDoublePrecisionPerfRatio", "cooperativeMultiDeviceLaunch",
}

var propertiesPattern = pattern(`(?s)\bcudaDeviceProp\s*\{(.*?)\bint\s+reserved\[(\d+)\];`)

// withOldProperties puts the removed fields in the last reserved words of the structure, whose layout stays the same.
func withOldProperties(driverTypes string) string {
	match := propertiesPattern().FindStringSubmatchIndex(driverTypes)
	if match == nil || regexp.MustCompile(`\bclockRate;`).MatchString(driverTypes[match[2]:match[3]]) {
		return driverTypes
	}
	return fmt.Sprintf("%s - %d], %s;\n#define WARPSIM_OLD_PROPERTIES\n%s",
		driverTypes[:match[5]], len(oldProperties), strings.Join(oldProperties, ", "), driverTypes[match[1]:])
}

// headersFor returns the folder of our headers for a toolkit's. Builds note the headers that they read, so it lasts in
// the user's cache if there is one.
func (s settings) headersFor(toolkit string) (string, error) {
	driverTypes, err := os.ReadFile(within(toolkit, "driver_types.h"))
	if err != nil {
		return "", err
	}
	ours, _ := fs.Sub(headers, "c/include") // they are embedded
	files, _ := fs.ReadDir(ours, ".")
	patched := []byte("#pragma GCC system_header\n" + withOldProperties(string(driverTypes)))
	content := slices.Clone(patched)
	for _, file := range files {
		text, _ := fs.ReadFile(ours, file.Name())
		content = append(content, text...)
	}
	name := fmt.Sprintf("headers-%.10x", sha256.Sum256(content))
	if cache, err := os.UserCacheDir(); err == nil {
		if folder := filepath.Join(cache, "warpsim", name); install(folder, ours, patched) == nil {
			return folder, nil
		}
	}
	folder := filepath.Join(s.Scratch, name)
	return folder, install(folder, ours, patched)
}

// install makes a folder appear whole, though other compilers may be making the same one.
func install(folder string, files fs.FS, driverTypes []byte) error {
	if _, err := os.Stat(filepath.Join(folder, "driver_types.h")); err == nil {
		return nil
	}
	_ = os.MkdirAll(filepath.Dir(folder), 0o700) // a failure shows in the next step
	work, err := os.MkdirTemp(filepath.Dir(folder), "building-")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	if err := os.CopyFS(work, files); err != nil {
		return err
	}
	if err := os.WriteFile(filepath.Join(work, "driver_types.h"), driverTypes, 0o600); err != nil {
		return err
	}
	_ = os.Rename(work, folder) // it fails if another was first
	_, err = os.Stat(filepath.Join(folder, "driver_types.h"))
	return err
}
