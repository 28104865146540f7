package cli

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"sync"

	"jsieve/internal/cli/spec"
	"jsieve/internal/platform/memory"

	"github.com/spf13/pflag"
)

// Flags is a pflag set with the kinds of value that the commands share.
type Flags struct {
	*pflag.FlagSet
	env *Env
}

const roleAnnotation = "role"

// Mark gives the named flags a role.
func (f *Flags) Mark(role spec.Role, names ...string) {
	for _, name := range names {
		if err := f.SetAnnotation(name, roleAnnotation, []string{string(role)}); err != nil {
			panic(err)
		}
	}
}

// File defines a flag that names one file of settings, such as a word list.
func (f *Flags) File(p *string, name, usage string) {
	f.StringVar(p, name, "", usage)
	f.Mark(spec.RoleFile, name)
}

// Files is File for a flag that can be repeated.
func (f *Flags) Files(p *[]string, name, usage string) {
	f.StringArrayVar(p, name, nil, usage)
	f.Mark(spec.RoleFile, name)
}

// Min defines a lower limit. "off" is -Inf, which nothing falls below.
func (f *Flags) Min(p *float64, name string, value float64, usage string) {
	*p = value
	f.Var(&limit{value: p, off: math.Inf(-1)}, name, usage)
}

// Max defines an upper limit. "off" is +Inf, which nothing exceeds.
func (f *Flags) Max(p *float64, name string, value float64, usage string) {
	*p = value
	f.Var(&limit{value: p, off: math.Inf(1)}, name, usage)
}

type limit struct {
	value *float64
	off   float64
}

func (l *limit) Type() string { return "limit" }

func (l *limit) String() string { return FormatLimit(*l.value) }

// FormatLimit returns the value of a Min or Max flag as it is typed. It is empty
// for NaN, which represents a default that is chosen later.
func FormatLimit(value float64) string {
	switch {
	case math.IsNaN(value):
		return ""
	case math.IsInf(value, 0):
		return "off"
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}

func (l *limit) Set(text string) error {
	if text == "off" {
		*l.value = l.off
		return nil
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil || math.IsNaN(value) || math.IsInf(value, 0) {
		return errors.New(`expected a number or "off"`)
	}
	*l.value = value
	return nil
}

// Choice defines a flag that takes one of choices. *p holds the default.
func Choice[S ~string](f *Flags, p *S, name string, choices []S, usage string) {
	f.Var(&choice[S]{value: p, choices: choices}, name, usage)
}

type choice[S ~string] struct {
	value   *S
	choices []S
}

func (c *choice[S]) String() string { return string(*c.value) }

func (c *choice[S]) Type() string {
	names := make([]string, len(c.choices))
	for i, name := range c.choices {
		names[i] = string(name)
	}
	return strings.Join(names, "|")
}

func (c *choice[S]) Set(text string) error {
	if !slices.Contains(c.choices, S(text)) {
		return fmt.Errorf("expected one of %s", strings.ReplaceAll(c.Type(), "|", ", "))
	}
	*c.value = S(text)
	return nil
}

// Size defines a positive number of bytes, such as 200000000, 200MB or 1.5GiB.
func (f *Flags) Size(p *int64, name string, value int64, usage string) {
	*p = value
	f.Var((*size)(p), name, usage)
}

type size int64

var sizeUnits = []struct {
	name  string
	bytes int64
}{
	{"TiB", 1 << 40}, {"TB", 1e12}, {"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}, {"KiB", 1 << 10}, {"kB", 1e3},
	{"T", 1 << 40}, {"G", 1 << 30}, {"M", 1 << 20}, {"K", 1 << 10}, {"B", 1}, // the letters alone are binary, as in sort and Slurm
}

func (s *size) Type() string { return "size" }

func (s *size) String() string {
	for _, unit := range sizeUnits {
		if *s != 0 && int64(*s)%unit.bytes == 0 {
			return fmt.Sprintf("%d%s", int64(*s)/unit.bytes, unit.name)
		}
	}
	return "0"
}

func (s *size) Set(text string) error {
	bytes, err := ParseSize(text)
	*s = size(bytes)
	return err
}

// ParseSize reads the value of a Size flag.
func ParseSize(text string) (int64, error) {
	scale := int64(1)
	for _, unit := range sizeUnits {
		if number, found := strings.CutSuffix(strings.ToUpper(text), strings.ToUpper(unit.name)); found {
			text, scale = strings.TrimSpace(number), unit.bytes
			break
		}
	}
	number, err := strconv.ParseFloat(text, 64)
	if bytes := number * float64(scale); err == nil && bytes >= 1 && bytes < 1<<62 {
		return int64(bytes), nil
	}
	return 0, errors.New("expected a size such as 500000, 200MB or 2GiB")
}

// Spilling defines --temp-dir, for a command that spills to disk. See Env.Memory and Env.Scratch.
func (f *Flags) Spilling() {
	f.StringVar(&f.env.TempDir, "temp-dir", "", "spill past --memory into this `directory` (default $TMPDIR)")
	f.Mark(spec.RoleUnkeyed, "temp-dir")
	f.env.commandUsesMemory = true
}

// DefaultMemory is the default of --memory. It leaves memory for the other commands of a pipe.
var DefaultMemory = sync.OnceValue(func() int64 { return memory.Limit() / 4 })
