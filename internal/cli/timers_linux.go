package cli

import (
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// coarsenTimers lets the kernel end this process's sleeps late. After each long
// read or write, Go's monitor thread polls every 20 µs, which in a virtual
// machine is a tenth of a pipe's CPU time. It is only for one core: with more,
// Go takes a short sleep before it hands a woken worker to an idle core.
func coarsenTimers() {
	_, _, _ = syscall.AllThreadsSyscall(unix.SYS_PRCTL, unix.PR_SET_TIMERSLACK, uintptr(time.Millisecond), 0) // only advice
}
