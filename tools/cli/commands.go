package cli

import "github.com/urfave/cli/v2"

var moreCommands []func() *cli.Command

func commands() []*cli.Command {
	all := []*cli.Command{
		runCommand(), execCommand(), traceCommand(), replayCommand(),
		infoCommand(), dumpCommand(), gpusCommand(), metricsCommand(),
		initCommand(), schemaCommand(), completionCommand(),
	}
	for _, command := range moreCommands {
		all = append(all, command())
	}
	return all
}
