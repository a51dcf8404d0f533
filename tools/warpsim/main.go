// Warpsim runs NVIDIA GPU kernels without a GPU, and says how fast they would run on one. docs/command-line.md
// describes its commands.
package main

import "github.com/warpsim/warpsim/tools/cli"

func main() { cli.Main() }
