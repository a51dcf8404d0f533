package config

import (
	"errors"
	"fmt"
	"maps"
	"slices"
)

// Product is what a GPU says of itself when a program asks. It describes no unit, so it has no keys.
type Product struct {
	// Name is the maker's, such as "NVIDIA H100 80GB HBM3".
	Name string
	// Major and Minor are the compute capability.
	Major int
	Minor int
	// Memory is the bytes of device memory.
	Memory int64
	// Checked is set for an unchanged preset whose results were compared with the hardware's.
	Checked bool
}

// Product returns the GPU's name, compute capability and memory size, and whether it was checked against hardware.
func (g *GPU) Product() Product { return g.product }

// apply sets the entries of a file's product table.
func (p *Product) apply(section table) error {
	for _, name := range slices.Sorted(maps.Keys(section)) {
		if err := p.set(name, section[name]); err != nil {
			return fmt.Errorf("product.%s: %w", name, err)
		}
	}
	return nil
}

func (p *Product) set(name string, value any) error {
	text := textOf(value)
	switch name {
	case "name":
		p.Name = fmt.Sprint(value)
	case "capability":
		version, err := (&field{least: 7, most: 19.9}).parseNumber(text)
		if err != nil {
			return err
		}
		p.Major, p.Minor = int(version*10+0.5)/10, int(version*10+0.5)%10
	case "memory":
		bytes, err := (&field{unit: "bytes", least: 1 << 20, most: 1 << 46}).parseNumber(text)
		p.Memory = int64(bytes)
		return err
	case "checked":
		var isBool bool
		if p.Checked, isBool = value.(bool); !isBool {
			return fmt.Errorf("%q is neither true nor false", text)
		}
	default:
		return errors.New("a product has only a name, capability and memory")
	}
	return nil
}
