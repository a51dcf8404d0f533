package cli

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/timing"
	"github.com/warpsim/warpsim/tools/internal/table"
)

func gpusCommand() *cli.Command {
	return &cli.Command{
		Name: "gpus", Usage: "list the GPU presets, or the keys and geometry of one GPU", ArgsUsage: "[PRESET | FILE.toml]",
		Description: "warpsim gpus h100 --set l2.size=6MiB",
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
	name, err := onlyArgument(c, "preset or TOML file")
	if err != nil {
		return err
	}
	gpu, err := loadGPU(name, c.StringSlice("set"))
	if err != nil {
		return err
	}
	printNotes(c, gpu.Notes())
	if c.Bool("json") {
		return printJSON(c, gpuListing{gpu.Name, gpu.Product(), gpu.Keys(), gpu.Geometry(), gpu.Notes()})
	}
	const valueColumns = 24
	rows := [][]string{{"KEY", "VALUE", "UNIT", "ORIGIN", "MEANING"}}
	for _, key := range gpu.Keys() {
		if len(key.Value) > valueColumns { // one long list would widen every row
			key.Value, key.Description = "...", key.Description+" = "+key.Value
		}
		rows = append(rows, []string{key.Name, key.Value, key.Unit, key.Origin, key.Description})
	}
	rows = append(rows, []string{""}, []string{"GEOMETRY", "VALUE", "UNIT", "ORIGIN", "MEANING"})
	for _, figure := range gpu.Geometry() {
		value := humanize.CommafWithDigits(figure.Value, 1)
		rows = append(rows, []string{figure.Name, value, figure.Unit, "derived", figure.Description})
	}
	return table.Print(c.App.Writer, rows)
}
