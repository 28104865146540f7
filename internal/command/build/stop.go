package build

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sys/unix"
)

// terminateDescendants ends the jobs when only Make received the signal. They
// stay in its process group, so that Ctrl-C and a kill of the group reach them.
func terminateDescendants() {
	children := map[int][]int{}
	for line := range strings.Lines(listProcesses()) {
		var child, parent int
		var state string
		if _, err := fmt.Sscan(line, &child, &state, &parent); err == nil {
			children[parent] = append(children[parent], child)
		}
	}
	for pending := children[os.Getpid()]; len(pending) > 0; pending = pending[1:] {
		_ = unix.Kill(pending[0], unix.SIGTERM) // it may have ended
		pending = append(pending, children[pending[0]]...)
	}
}

// listProcesses returns a line for each process that starts with its id, its
// state and its parent's id. Containers often have no ps, and macOS has no /proc.
func listProcesses() string {
	if runtime.GOOS != "linux" {
		listing, _ := exec.Command("ps", "-A", "-o", "pid=", "-o", "state=", "-o", "ppid=").Output()
		return string(listing)
	}
	var listing strings.Builder
	paths, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range paths {
		if stat, err := os.ReadFile(path); err == nil { // "id (name) state parent ...", and a name can hold anything
			fmt.Fprintf(&listing, "%s%s", filepath.Base(filepath.Dir(path)), stat[bytes.LastIndexByte(stat, ')')+1:])
		}
	}
	return listing.String()
}
