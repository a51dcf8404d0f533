package cli

import (
	"bytes"
	"cmp"
	"context"
	"image/color"
	"image/png"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// browse opens a local page in headless Chromium, and returns its document and how many pixels have each colour.
func browse(t *testing.T, browser, page string) (document string, pixels map[color.Color]int) {
	t.Helper()
	path, err := filepath.Abs(page)
	if err != nil {
		t.Fatal(err)
	}
	flags := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--user-data-dir=" + path + ".profile",
		"--force-color-profile=srgb", "--window-size=1200,1600", "--dump-dom", "--screenshot=" + path + ".png",
	}
	if os.Geteuid() == 0 { // Chromium has no sandbox for root
		flags = append(flags, "--no-sandbox")
	}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	address := url.URL{Scheme: "file", Path: filepath.ToSlash(path)}
	var complaints strings.Builder
	command := exec.CommandContext(ctx, browser, append(flags, address.String())...)
	command.Stderr = &complaints
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", browser, err, &complaints)
	}
	picture, err := png.Decode(bytes.NewReader(read(t, path+".png")))
	if err != nil {
		t.Fatal(err)
	}
	pixels = map[color.Color]int{}
	for y := range picture.Bounds().Dy() {
		for x := range picture.Bounds().Dx() {
			pixels[color.RGBAModel.Convert(picture.At(x, y))]++
		}
	}
	return string(output), pixels
}

func TestPagesInChromium(t *testing.T) {
	browser, err := exec.LookPath(cmp.Or(os.Getenv("CHROMIUM"), "chromium"))
	if err != nil {
		t.Skipf("Chromium is not installed, or needs its path in CHROMIUM: %v", err)
	}
	enterPictureFolder(t)
	blue, orange := color.RGBA{0x42, 0x69, 0xd0, 0xff}, color.RGBA{0xf2, 0x8e, 0x2b, 0xff}
	for _, page := range drawPages(t) {
		document, pixels := browse(t, browser, page)
		if strings.Contains(document, "<script") || strings.Contains(document, "<img") ||
			page != "sweep.html" && !strings.Contains(document, escapedMarkup) {
			t.Errorf("%s does not keep source as text", page)
		}
		if !strings.Contains(document, "<circle") || pixels[blue] < 100 || pixels[orange] < 100 {
			t.Errorf("%s has %d blue and %d orange pixels", page, pixels[blue], pixels[orange])
		}
	}
}
