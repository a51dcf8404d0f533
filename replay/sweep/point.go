package sweep

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/warpsim/warpsim/timing"
)

// Point is one configuration.
type Point struct {
	// Values has a value for each axis.
	Values []string
	// Label names the point by its changes, as in "l2.size=6MiB sm.count=66".
	Label string
	// Notes say which values are rounded. Problem says why the configuration is impossible, if it is.
	Notes   []string
	Problem string

	changes []Axis // of one value each
	// digest is the same for points that simulate the same machine.
	digest [sha256.Size]byte
}

func (p *Plan) newPoint(changes []Axis) (*Point, error) {
	gpu, err := p.configure(changes)
	if err != nil {
		return nil, err
	}
	point := &Point{changes: changes}
	var labels []string
	for _, change := range changes {
		labels = append(labels, change.String())
	}
	point.Label = strings.Join(labels, " ")
	if err := gpu.Validate(); err != nil {
		point.Problem = err.Error()
	} else {
		point.Notes = gpu.Notes()
	}
	product := gpu.Product()
	description := fmt.Append(nil, gpu.Name, product.Major, product.Minor, product.Memory) // messages hold the name
	for _, key := range gpu.Keys() {
		description = append(description, "\x00"+key.Name+"="+key.Value...)
	}
	point.digest = sha256.Sum256(description)
	return point, nil
}

// configure makes a point's GPU. Planning loads every base, so that later calls only read p.gpus.
func (p *Plan) configure(changes []Axis) (*timing.GPU, error) {
	name := p.study.GPU
	if at := slices.IndexFunc(changes, func(change Axis) bool { return change.Key == GPUKey }); at >= 0 {
		name = changes[at].Values[0]
	}
	if p.gpus[name] == nil {
		base, err := timing.Load(name)
		if err != nil {
			return nil, err
		}
		for _, setting := range p.study.Set {
			if !strings.Contains(setting, "=") {
				return nil, fmt.Errorf("the setting %q is not KEY=VALUE", setting)
			}
			if err := base.Set(splitChange(setting)); err != nil {
				return nil, err
			}
		}
		p.gpus[name] = base
	}
	gpu := *p.gpus[name]
	for _, change := range changes {
		if change.Key == GPUKey {
			continue
		}
		if err := gpu.Set(change.Key, change.Values[0]); err != nil {
			return nil, err
		}
	}
	return &gpu, nil
}
