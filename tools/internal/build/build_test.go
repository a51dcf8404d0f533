package build

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func expectFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); err != nil || strings.TrimSpace(string(got)) != want {
		t.Errorf("%s holds %q (%v), not %q", path, got, err, want)
	}
}

func TestNVCCArguments(t *testing.T) {
	const (
		hopper = "-gencode=arch=compute_90,code=[sm_90,compute_90] "
		rest   = "-lineinfo -cudart=shared "
	)
	for _, test := range []struct {
		gpu        int
		args, want string
	}{
		{90, "a.cu", hopper + rest + "a.cu"},
		{100, "-arch=native -lineinfo a.cu", hopper + rest + "a.cu"},
		{90, "--gpu-architecture compute_20 --gpu-code=sm_20 a.cu", hopper + rest + "-DWARPSIM_BEFORE_VOLTA a.cu"},
		{90, "-dlto --generate-code arch=compute_80,code=lto_80 -dc a.cu", hopper + rest + "-dc a.cu"},
		{90, "-arch=sm_90a a.cu", "-gencode=arch=compute_90a,code=[sm_90a,compute_90a] " + rest + "a.cu"},
		{80, "-arch=sm_90a a.cu", "-gencode=arch=compute_80,code=[sm_80,compute_80] " + rest + "a.cu"},
		{90, "-ptx -arch sm_75 a.cu", "-arch=sm_90 " + rest + "-ptx a.cu"},
		{90, "-G --cudart static a.cu", hopper + "-cudart=shared -G a.cu"},
		{90, "-cudart none a.o", hopper + "-lineinfo -cudart none a.o"},
		{90, "-Xcompiler -G -Xnvlink -lto a.cu -arch", hopper + rest + "-Xcompiler -G -Xnvlink -lto a.cu"},
	} {
		call := nvccCall{settings: settings{Architecture: test.gpu}}
		if got, err := call.arguments(strings.Fields(test.args)); err != nil || strings.Join(got, " ") != test.want {
			t.Errorf("%s gives %q (%v), not %q", test.args, got, err, test.want)
		}
	}
}

func TestOptionFilesKeepTheirSpelling(t *testing.T) {
	t.Chdir(t.TempDir())
	write(t, "plain", `-I"a b"`)
	write(t, "old", "\uFEFF-DNAME=\\\"à\\\"\r\n\"--generate-code=arch=compute_30,code=[sm_30]\" '-Ic d' -G\r\n")
	write(t, "endless", "-optf endless")
	call := nvccCall{settings: settings{90, "."}}
	got, err := call.arguments([]string{"--options-file=plain,old,missing"})
	if err != nil || !call.debug || !call.beforeVolta {
		t.Fatal(call, err)
	}
	files := strings.Split(got[len(got)-1], ",")
	if files[0] != "plain" || files[2] != "missing" {
		t.Errorf("the files are %q", files)
	}
	expectFile(t, files[1], `-DNAME=\"à\" '-Ic d' -G`)
	if _, err := call.arguments([]string{"-optf", "endless"}); err == nil || !strings.Contains(err.Error(), "nested") {
		t.Errorf("a file that names itself gives %v", err)
	}
}

func TestHostLinksSharedLibraries(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CPATH", "")
	s := settings{Scratch: "."}
	const cpp = " -Wl,--push-state,--as-needed,-lstdc++,--pop-state"
	for args, want := range map[string]string{
		"a.o -lcudart_static -lmine_static":      "a.o -lcudart -lmine_static" + cpp,
		"-l cudart_static -l:libcudart_static.a": "-l cudart -lcudart" + cpp,
		"/cuda/lib/libcudart_static.a -lm":       "-lcudart -lm -L/cuda/lib/" + cpp,
		"-Wl,--as-needed,-lcudart_static":        "-Wl,--as-needed,-lcudart" + cpp,
		"-lcuda -Lmine":                          "-lcuda -Lmine -Llib -Xlinker -rpath-link=lib",
		"-Imine -c a.c":                          "-Imine -c a.c",
	} {
		if got, err := s.hostArguments(strings.Fields(args)); err != nil || strings.Join(got, " ") != want {
			t.Errorf("%s gives %q (%v), not %q", args, got, err, want)
		}
	}
	write(t, "libraries", "'a b.o' -lcudart_static")
	got, err := s.hostArguments([]string{"@libraries"})
	if err != nil {
		t.Fatal(err)
	}
	expectFile(t, got[0][1:], `'a b.o' "-lcudart"`)
}

func TestHeadersGoBeforeTheToolkitsWithoutACache(t *testing.T) {
	toolkit := filepath.Join(t.TempDir(), "include")
	if err := os.Mkdir(toolkit, 0o700); err != nil {
		t.Fatal(err)
	}
	write(t, filepath.Join(toolkit, "cuda.h"), "")
	write(t, filepath.Join(toolkit, "cuda_runtime.h"), "")
	write(t, filepath.Join(toolkit, "driver_types.h"), "struct cudaDeviceProp { int clockRate; int reserved[63]; };")
	t.Setenv("XDG_CACHE_HOME", filepath.Join(toolkit, "cuda.h"))
	t.Setenv("HOME", filepath.Join(toolkit, "cuda.h"))
	link := filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(toolkit, link); err != nil {
		t.Skip(err)
	}
	toolkit = link + "/../" + filepath.Base(toolkit) + "/"
	got, err := settings{Scratch: t.TempDir()}.hostArguments([]string{"-Imine", "-isystem", toolkit})
	if err != nil || !slices.Equal(got[:5], []string{"-Imine", "-isystem", got[2], "-isystem", toolkit}) {
		t.Fatal(got, err)
	}
	expectFile(t, filepath.Join(got[2], "driver_types.h"),
		"#pragma GCC system_header\nstruct cudaDeviceProp { int clockRate; int reserved[63]; };")
}

func TestCondasToolkitServesAsCUDAHome(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("CPATH", "")
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	target := filepath.Join("conda", "targets", hostTarget)
	if err := os.CopyFS(target, fstest.MapFS{
		"include/cuda.h": {}, "include/cuda_runtime.h": {}, "include/driver_types.h": {}, "lib/libcudart.so": {},
	}); err != nil {
		t.Fatal(err)
	}
	include, lib := filepath.Join(target, "include"), "-L"+filepath.Join(target, "lib")
	for _, test := range []struct {
		args, added string
		want        int
	}{
		{"-Iconda/include/ -c a.c", include, 1},
		{"-isystem conda/include -I " + include, include, 1},
		{"-Iconda/share -c a.c", include, 0},
		{"a.o -L conda/lib64 -lcudart_static", lib, 1},
		{"a.o -Lconda/lib64 -lm", lib, 0},
	} {
		got, err := settings{Scratch: "."}.hostArguments(strings.Fields(test.args))
		others := slices.DeleteFunc(slices.Clone(got), func(argument string) bool { return argument == test.added })
		if err != nil || len(got)-len(others) != test.want {
			t.Errorf("%s gives %q (%v)", test.args, got, err)
		}
		if at := slices.Index(got, include); at >= 0 && !strings.Contains(got[at-2], "headers-") {
			t.Errorf("%s gives %q, without our headers in front", test.args, got)
		}
	}
}

func TestReferencesAreNamedOnce(t *testing.T) {
	const diagnostic = "k.cu(7): error: surface is not a template\n  surface<void, 2> left, right;\n  ^\n"
	if got := explainReferences(diagnostic + diagnostic); strings.Count(got, "k.cu:7: left, right is a surface") != 1 {
		t.Error(got)
	}
	if got := explainReferences("k.cu(7): error: vector is not a template\n  vector<int> v;\n"); got != "" {
		t.Error(got)
	}
}
