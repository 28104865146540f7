// Command manual generates, from the commands' own flag definitions, the flag
// reference, the man pages and the shell completions.
//
//	manual BIN           prints docs/commands.md
//	manual BIN SHARE     writes the man pages and completions under SHARE
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"

	"jsieve/internal/cli/spec"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) < 2 || len(os.Args) > 3 {
		log.Fatal("usage: manual BIN [SHARE]")
	}
	commands, err := describeAll(os.Args[1])
	if err == nil && len(os.Args) == 2 {
		err = writeReference(os.Stdout, commands)
	} else if err == nil {
		err = writeShare(os.Args[2], commands)
	}
	if err != nil {
		log.Fatal("manual: ", err)
	}
}

func describeAll(bin string) ([]spec.Description, error) {
	paths, err := filepath.Glob(filepath.Join(bin, "j*"))
	commands := make([]spec.Description, len(paths))
	for i, path := range paths {
		out, err := exec.Command(path, "--describe").Output()
		if err == nil {
			err = json.Unmarshal(out, &commands[i])
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return commands, err
}

func writeShare(share string, commands []spec.Description) error {
	for pattern, render := range map[string]func(spec.Description) string{
		"man/man1/%s.1":                     renderManPage,
		"bash-completion/completions/%s":    renderBashCompletion,
		"zsh/site-functions/_%s":            renderZshCompletion,
		"fish/vendor_completions.d/%s.fish": renderFishCompletion,
	} {
		for _, command := range commands {
			path := filepath.Join(share, fmt.Sprintf(pattern, command.Name))
			if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
				return err
			}
			if err := os.WriteFile(path, []byte(render(command)), 0o644); err != nil {
				return err
			}
		}
	}
	return nil
}
