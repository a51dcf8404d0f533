// Package config describes a GPU as data: named keys with units, read from TOML.
package config

// GPU is a machine to simulate. Each field of a section is a key: SM.MaxWarps is "sm.max_warps". Sizes are in bytes
// and times in SM cycles, unless the unit says otherwise.
type GPU struct {
	// Name is the preset's, or the file's.
	Name string

	SM       SM       `key:"sm"`
	Launch   Launch   `key:"launch"`
	Pipe     Pipes    `key:"pipe"`
	Tensor   Tensor   `key:"tensor"`
	TMA      TMA      `key:"tma"`
	Cluster  Cluster  `key:"cluster"`
	Texture  Texture  `key:"texture"`
	Control  Control  `key:"control"`
	Fetch    Fetch    `key:"fetch"`
	LSU      LSU      `key:"lsu"`
	Shared   Shared   `key:"shared"`
	Constant Constant `key:"constant"`
	L1       L1       `key:"l1"`
	Network  Network  `key:"network"`
	L2       L2       `key:"l2"`
	DRAM     DRAM     `key:"dram"`
	Copy     Copy     `key:"copy"`

	product Product
	// origins is replaced and never changed, so that a copy of a GPU is independent of it.
	origins map[string]Origin
}
