// Package progress shows a bar for work that takes long.
package progress

import (
	"io"
	"os"
	"sync"
	"time"

	"github.com/schollz/progressbar/v3"
	"golang.org/x/term"
)

const (
	delay    = 500 * time.Millisecond
	interval = 100 * time.Millisecond
)

// bar appears when work has gone on for a moment. It is safe for concurrent use.
type bar struct {
	out   io.Writer
	label string

	mutex    sync.Mutex
	nextDraw time.Time
	drawn    *progressbar.ProgressBar
}

// Start returns the function that moves a new bar, which is nil if out is not a terminal, and one that erases it.
func Start(out io.Writer, label string) (update func(done, total int64), erase func()) {
	if file, ok := out.(*os.File); !ok || !term.IsTerminal(int(file.Fd())) {
		return nil, func() {}
	}
	b := &bar{out: out, label: label, nextDraw: time.Now().Add(delay)}
	return b.update, b.erase
}

func (b *bar) update(done, total int64) {
	if !b.mutex.TryLock() { // a worker never waits for the terminal
		return
	}
	defer b.mutex.Unlock()
	now := time.Now()
	if now.Before(b.nextDraw) || total <= 0 {
		return
	}
	b.nextDraw = now.Add(interval)
	if b.drawn == nil {
		b.drawn = progressbar.NewOptions64(total, progressbar.OptionSetWriter(b.out),
			progressbar.OptionSetDescription(b.label), progressbar.OptionSetPredictTime(false),
			progressbar.OptionClearOnFinish())
	}
	_ = b.drawn.Set64(done)
}

func (b *bar) erase() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.drawn != nil {
		_ = b.drawn.Finish()
	}
}
