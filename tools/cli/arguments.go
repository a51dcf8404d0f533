package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/functional"
)

// flagsFirst moves a command's flags in front of its file names, as cli stops reading flags at the first name.
func flagsFirst(app *cli.App, args []string) ([]string, error) {
	if len(args) == 0 || app.Command(args[0]) == nil {
		return args, nil
	}
	command, flags, names := app.Command(args[0]), []string{args[0]}, []string{"--"}
	for i := 1; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--" && command.ArgsUsage == inputUsage:
			return slices.Concat(flags, names, []string{programMark}, args[i+1:]), nil
		case arg == "--":
			return slices.Concat(flags, names, args[i+1:]), nil
		case arg == "-" || !strings.HasPrefix(arg, "-"):
			names = append(names, arg)
		default:
			length, err := flagLength(command, args[i:])
			if err != nil {
				return nil, err
			}
			if slices.Contains(cli.HelpFlag.Names(), strings.TrimLeft(arg, "-")) {
				return []string{args[0], arg}, nil // cli would take a file's name for a topic
			}
			flags = append(flags, args[i:i+length]...)
			i += length - 1
		}
	}
	return append(flags, names...), nil
}

// flagLength returns how many arguments belong to the flag that starts args.
func flagLength(command *cli.Command, args []string) (int, error) {
	typed, _, joined := strings.Cut(args[0], "=")
	var known []string
	for _, flag := range append([]cli.Flag{cli.HelpFlag}, command.Flags...) {
		known = append(known, "--"+flag.Names()[0])
		if !slices.Contains(flag.Names(), strings.TrimLeft(typed, "-")) {
			continue
		}
		if _, isSwitch := flag.(*cli.BoolFlag); isSwitch || joined {
			return 1, nil
		}
		if len(args) < 2 {
			return 0, fmt.Errorf("%s needs a value", typed)
		}
		return 2, nil
	}
	return 0, fmt.Errorf("%s has no flag %s%s; see warpsim %[1]s --help",
		command.Name, typed, functional.Nearest(typed, known))
}

// onlyArgument returns the one name that a command takes.
func onlyArgument(c *cli.Context, what string) (string, error) {
	if c.NArg() != 1 {
		return "", fmt.Errorf("%s takes one %s, and %d are given; see warpsim %[1]s --help",
			c.Command.Name, what, c.NArg())
	}
	return c.Args().First(), nil
}
