// Package spec defines the --describe schema: the machine-readable description
// of a command and its flags.
package spec

import (
	"fmt"
	"slices"
	"strings"
)

// Version is the release.
const Version = "0.2.0"

// Role says what a flag means to the freshness of a recipe's stage.
type Role string

// A flag has RoleSetting unless it is marked otherwise.
const (
	RoleSetting     Role = "setting" // its value affects the output
	RoleFile        Role = "file"    // it names files whose contents affect the output
	RoleUnkeyed     Role = "neutral" // the output is the same for any value
	RoleRecipeOwned Role = "wiring"  // it says where data goes or which step runs: set by the recipe, never by a config
)

// Description is what the hidden --describe prints. From it jstage checks
// configs and keys stages, and the manual's pages are generated.
type Description struct {
	Name, Summary, Usage, Help string
	Examples                   []string
	Behavior                   int
	Flags                      []FlagDescription
}

// FlagDescription is one flag, with the value that the command line gave it.
type FlagDescription struct {
	Name, Shorthand string
	Type            string // pflag's name for it
	Placeholder     string // empty for a flag that takes no value
	Usage, Default  string
	Role            Role
	Shared          bool
	IsList          bool
	Values          []string // one, unless IsList
}

// Synopsis returns the flag as it is typed, such as "-o, --output file".
func (f FlagDescription) Synopsis() string {
	synopsis := strings.TrimSpace("--" + f.Name + " " + f.Placeholder)
	if f.Shorthand != "" {
		return "-" + f.Shorthand + ", " + synopsis
	}
	return synopsis
}

// Explanation returns the usage, with the default if it is worth stating.
func (f FlagDescription) Explanation() string {
	if slices.Contains([]string{"", "0", "false", "-", "[]"}, f.Default) && (f.Type != "limit" || f.Default == "") {
		return f.Usage
	}
	return fmt.Sprintf("%s (default %s)", f.Usage, f.Default)
}
