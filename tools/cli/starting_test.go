package cli

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestInitWritesALaunchFileThatRuns(t *testing.T) {
	inputs, err := filepath.Abs("../internal/examples/inputs")
	if err != nil {
		t.Fatal(err)
	}
	enterFolder(t)
	write(t, "transpose.ptx", string(read(t, filepath.Join(inputs, "transpose.ptx"))))
	write(t, "pair.ptx", `.version 8.0 .target sm_80 .address_size 64
		.entry k(.param .align 8 .b8 pair[16], .param .u64 skip) .reqntid 8, 4 {
		.reg .b64 %d<3>; ld.param.u64 %d0, [skip]; ld.param.u64 %d1, [pair+8]; cvta.to.global.u64 %d1, %d1;
		add.u64 %d2, %d0, %d1; st.global.u16 [%d2], 1; }`)
	for line, patterns := range map[string][]string{
		"saxpy.ptx":                     {`"arg2": {"type": "f32", "count": 1048576, "uniform"`, `"args": \[1024, 1.0, "arg2", "arg3"\]`},
		"transpose.ptx --kernel padded": {`"kernel": "transpose_padded"`},
		"pair.ptx":                      {`"pair_8": {"type": "u16"`, `"block": \[8, 4, 1\]`, `\[{"struct": \[{"u32": 0}, {"u32": 0}, "pair_8"\]}, 1024\]`},
	} {
		output := filepath.Join(t.TempDir(), "first.json")
		succeed(t, "init -o "+output+" "+line)
		expectMatches(t, string(read(t, output)), patterns...)
		if !strings.HasPrefix(line, "transpose") { // that needs a block of two dimensions
			succeed(t, "exec "+output)
		}
	}
	for line, pattern := range map[string]string{
		"init saxpy.ptx":                     `saxpy.json exists already`,
		"init transpose.ptx":                 `3 kernels; choose one with --kernel:\n  transpose_`,
		"init pair.ptx --kernel kk":          `no kernel "kk"`,
		"init saxpy.json -o from-json.json ": `saxpy.json:1`,
	} {
		expectMatches(t, try(t.Context(), line).stderr, pattern)
	}
}

func TestBashCompletesCommandsAndFlags(t *testing.T) {
	if _, err := exec.LookPath("bash"); err != nil {
		t.Skip("bash is not installed")
	}
	for typed, want := range map[string]string{"rep": "replay\n", "replay --col": "--cold\n", "replay t": "\n"} {
		script := succeed(t, "completion bash") + "COMP_WORDS=(warpsim " + typed + `)
			COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _warpsim; echo "${COMPREPLY[@]}"`
		if got, err := exec.Command("bash", "-c", script).CombinedOutput(); err != nil || string(got) != want {
			t.Errorf("%s completes to %q (%v), want %q", typed, got, err, want)
		}
	}
}

func TestEachCommandsHelpHasAnExample(t *testing.T) {
	for _, command := range commands() {
		if !command.Hidden {
			_, description, _ := strings.Cut(succeed(t, command.Name+" --help"), "DESCRIPTION:")
			expectMatches(t, description, `warpsim `+command.Name)
		}
	}
	expectMatches(t, succeed(t, "--version"), `^warpsim version \S+`)
}
