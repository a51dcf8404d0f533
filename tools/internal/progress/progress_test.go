package progress

import (
	"strings"
	"testing"
	"time"
)

func TestBarAppearsOnlyForLongWork(t *testing.T) {
	var out strings.Builder
	b := &bar{out: &out, label: "tracing", nextDraw: time.Now().Add(time.Hour)}
	b.update(1, 4)
	if b.erase(); out.Len() > 0 {
		t.Errorf("short work draws %q", out.String())
	}
	b.nextDraw = time.Now()
	if b.update(3, 4); !strings.Contains(out.String(), "tracing  75%") {
		t.Errorf("long work draws %q", out.String())
	}
	if b.erase(); !strings.HasSuffix(out.String(), " \r") {
		t.Errorf("the bar is not erased: %q", out.String())
	}
	if update, _ := Start(&out, "tracing"); update != nil {
		t.Error("output that is not a terminal gets a bar")
	}
}
