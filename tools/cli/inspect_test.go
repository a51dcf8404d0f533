package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func TestWholeLaunchesOfACutTraceCanBeTimed(t *testing.T) {
	const whole = "../compatibility/testdata/v1/streams.trace"
	data, err := os.ReadFile(whole)
	if err != nil {
		t.Fatal(err)
	}
	cut := filepath.Join(t.TempDir(), "cut.trace")
	if err := os.WriteFile(cut, data[:len(data)-30], 0o666); err != nil {
		t.Fatal(err)
	}
	info, refusal := try(t.Context(), "info "+cut), try(t.Context(), "replay "+cut)
	if info.status != 1 || refusal.status != 1 {
		t.Errorf("the exit statuses are %d and %d", info.status, refusal.status)
	}
	expectMatches(t, info.stdout, "launches 0 to 2 are whole")
	expectMatches(t, refusal.stderr, "cut short")
	if partial := try(t.Context(), "replay --json --partial "+cut); partial.stdout != succeed(t, "replay --json "+whole) {
		t.Errorf("the launches are timed differently: %s%.300s", partial.stderr, partial.stdout)
	}
}
