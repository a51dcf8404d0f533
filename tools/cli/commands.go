package cli

import "github.com/urfave/cli/v2"

// commands are in the order that --help lists them.
func commands() []*cli.Command {
	return []*cli.Command{
		runCommand(), execCommand(), traceCommand(), replayCommand(), sweepCommand(), diffCommand(), buildCommand(),
		infoCommand(), dumpCommand(), gpusCommand(), metricsCommand(), validateCommand(),
		initCommand(), schemaCommand(), completionCommand(),
	}
}
