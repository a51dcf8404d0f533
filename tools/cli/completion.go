package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/urfave/cli/v2"
)

// bashCompletion offers commands, then a command's flags, and otherwise leaves the shell to offer files.
const bashCompletion = `_warpsim() {
  local word=${COMP_WORDS[COMP_CWORD]} choices=
  if [[ $COMP_CWORD == 1 ]]; then
    choices='%s'
  elif [[ $word == -* ]]; then
    case ${COMP_WORDS[1]} in
%s    esac
  fi
  COMPREPLY=($(compgen -W "$choices" -- "$word"))
}
complete -o default -F _warpsim warpsim
`

func completionCommand() *cli.Command {
	return &cli.Command{
		Name: "completion", Usage: "print a script that completes commands and flags in a shell",
		ArgsUsage: "bash|zsh|fish", Description: "source <(warpsim completion bash)",
		Action: func(c *cli.Context) error {
			shell, err := onlyArgument(c, "shell")
			if err != nil {
				return err
			}
			script, err := completionScript(c.App, shell)
			if err == nil {
				_, err = io.WriteString(c.App.Writer, script)
			}
			return err
		},
	}
}

func completionScript(app *cli.App, shell string) (string, error) {
	var names []string
	var cases strings.Builder
	for _, command := range app.VisibleCommands() {
		flags := "--help"
		for _, flag := range command.VisibleFlags() {
			flags += " --" + flag.Names()[0]
		}
		names = append(names, command.Name)
		fmt.Fprintf(&cases, "      %s) choices='%s' ;;\n", command.Name, flags)
	}
	script := fmt.Sprintf(bashCompletion, strings.Join(names, " "), &cases)
	switch shell {
	case "bash":
		return script, nil
	case "zsh":
		return "autoload -U +X bashcompinit && bashcompinit\n" + script, nil
	case "fish":
		return app.ToFishCompletion()
	}
	return "", fmt.Errorf("there is no completion for %q: the shells are bash, zsh and fish", shell)
}
