package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/table"
)

const defaultGPU = "h100"

func setFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "set", Usage: "change a `KEY=VALUE` of the GPU, as in l2.size=6MiB"}
}

func gpuFlag() cli.Flag {
	return &cli.StringFlag{Name: "gpu", Value: defaultGPU, Usage: "simulate this `GPU`: a preset or a TOML file"}
}

func loadGPU(name string, settings []string) (*timing.GPU, error) {
	gpu, err := timing.Load(name)
	if err != nil {
		return nil, err
	}
	for _, setting := range settings {
		key, value, found := strings.Cut(setting, "=")
		if !found {
			return nil, fmt.Errorf("--set %s: expected KEY=VALUE; warpsim gpus %s lists the keys", setting, name)
		}
		if err := gpu.Set(strings.TrimSpace(key), strings.TrimSpace(value)); err != nil {
			return nil, fmt.Errorf("--set: %w", err)
		}
	}
	return gpu, gpu.Validate()
}

func gpusCommand() *cli.Command {
	return &cli.Command{
		Name: "gpus", Usage: "list the GPU presets, or list and search the keys of one GPU", ArgsUsage: "[GPU [WORD...]]",
		Description: "warpsim gpus h100 --set l2.size=6MiB\nwarpsim gpus h100 dram bandwidth\n\nGPU is a preset or a TOML file.",
		Flags:       []cli.Flag{setFlag(), switchFlag("json", "print JSON")},
		Action: func(c *cli.Context) error {
			if c.Args().Present() || c.IsSet("set") {
				return listKeys(c)
			}
			return listPresets(c)
		},
	}
}

// gpuListing is a GPU in JSON.
type gpuListing struct {
	Name     string          `json:"name"`
	Product  timing.Product  `json:"product"`
	Keys     []timing.Key    `json:"keys,omitempty"`
	Geometry []timing.Figure `json:"geometry"`
	Notes    []string        `json:"notes,omitempty"`
}

func listPresets(c *cli.Context) error {
	var listings []gpuListing
	rows := [][]string{{"PRESET", "SMS", "CLOCK", "L2", "DRAM", "CHECKED AGAINST HARDWARE", "PRODUCT"}}
	for _, name := range timing.Presets() {
		gpu, err := timing.Load(name)
		if err != nil {
			return err
		}
		listings = append(listings, gpuListing{Name: name, Product: gpu.Product(), Geometry: gpu.Geometry()})
		checked := "no, only published figures"
		if gpu.Product().Checked {
			checked = "yes"
		}
		rows = append(rows, []string{name, fmt.Sprint(gpu.Number("sm.count")), fmt.Sprintf("%g MHz", gpu.Number("sm.clock")),
			fmt.Sprintf("%.0f MiB", gpu.Number("l2.size")/(1<<20)), fmt.Sprintf("%.2f TB/s", gpu.Number("dram.bandwidth")/1e3),
			checked, gpu.Product().Name})
	}
	if c.Bool("json") {
		return printJSON(c, listings)
	}
	return table.Print(c.App.Writer, rows)
}

func listKeys(c *cli.Context) error {
	gpu, err := loadGPU(cmp.Or(c.Args().First(), defaultGPU), c.StringSlice("set"))
	if err != nil {
		return err
	}
	printNotes(c, gpu.Notes())
	words := strings.Fields(strings.ToLower(strings.Join(c.Args().Tail(), " ")))
	lacksAWord := func(name, meaning string) bool {
		text := strings.ToLower(name + " " + meaning)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	}
	keys := slices.DeleteFunc(gpu.Keys(), func(k timing.Key) bool { return lacksAWord(k.Name, k.Description) })
	geometry := slices.DeleteFunc(gpu.Geometry(), func(f timing.Figure) bool { return lacksAWord(f.Name, f.Description) })
	if len(keys)+len(geometry) == 0 {
		return fmt.Errorf("no key's name or meaning has %q", strings.Join(words, " "))
	}
	if c.Bool("json") {
		return printJSON(c, gpuListing{gpu.Name, gpu.Product(), keys, geometry, gpu.Notes()})
	}
	const valueColumns = 24
	rows := [][]string{{"KEY", "VALUE", "UNIT", "ORIGIN", "MEANING"}}
	for _, key := range keys {
		if len(key.Value) > valueColumns { // one long list would widen every row
			key.Value, key.Description = "...", key.Description+" = "+key.Value
		}
		rows = append(rows, []string{key.Name, key.Value, key.Unit, key.Origin, key.Description})
	}
	if len(geometry) > 0 {
		rows = append(rows, []string{""}, []string{"GEOMETRY", "VALUE", "UNIT", "ORIGIN", "MEANING"})
	}
	for _, figure := range geometry {
		value := humanize.CommafWithDigits(figure.Value, 1)
		rows = append(rows, []string{figure.Name, value, figure.Unit, "derived", figure.Description})
	}
	return table.Print(c.App.Writer, rows)
}
