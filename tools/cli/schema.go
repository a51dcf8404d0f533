package cli

import (
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/warpsim/warpsim/tools/internal/schemas"
)

func schemaCommand() *cli.Command {
	return &cli.Command{
		Name: "schema", Usage: "print the JSON Schema of a kind of file, for an editor",
		ArgsUsage: strings.Join(schemas.Kinds, "|"), Description: "warpsim schema launch > launch.schema.json",
		Action: func(c *cli.Context) error {
			kind, err := onlyArgument(c, "kind of file")
			if err != nil {
				return err
			}
			text, err := schemas.Of(kind)
			if err == nil {
				_, err = c.App.Writer.Write(text)
			}
			return err
		},
	}
}
