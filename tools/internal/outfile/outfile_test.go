package outfile

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestWriteReplacesALinksTargetOnlyAtTheEnd(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "target"), filepath.Join(t.TempDir(), "link")
	if err := os.WriteFile(target, []byte("old"), 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(target, link); err != nil {
		t.Skip(err)
	}
	expect := func(want string) {
		t.Helper()
		if got, err := os.ReadFile(target); string(got) != want {
			t.Errorf("the target holds %q (%v), want %q", got, err, want)
		}
	}
	err := Write(link, func(out io.Writer) error {
		_, err := io.WriteString(out, "new")
		expect("old")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	expect("new")
}
