package memory

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"golang.org/x/sys/unix"
)

// Limit returns the bytes that this process and its siblings may use: the least
// that the machine, the cgroup, `ulimit -v` and the Slurm allocation allow.
func Limit() int64 {
	limit, err := memlimit.FromSystem()
	if err != nil {
		limit = 4 << 30
	}
	if cgroupLimit, err := memlimit.FromCgroup(); err == nil {
		limit = min(limit, cgroupLimit)
	}
	var addressSpace unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_AS, &addressSpace) == nil && addressSpace.Cur < limit+maxReservedBytes {
		limit = min(limit, addressSpace.Cur-min(getReservedBytes(), addressSpace.Cur*7/8))
	}
	return int64(min(limit, getSlurmLimit(os.Getenv)))
}

// maxReservedBytes is more address space than a command has at start-up.
const maxReservedBytes = 4 << 30

// getReservedBytes returns the address space that the process had at the first
// call, or 0 where there is no /proc. The Go runtime alone reserves about 700 MB.
var getReservedBytes = sync.OnceValue(func() uint64 {
	var pageCount uint64
	status, _ := os.ReadFile("/proc/self/statm")
	_, _ = fmt.Sscan(string(status), &pageCount)
	return pageCount * uint64(os.Getpagesize())
})

// getSlurmLimit reads the job's allocation, which not every cluster enforces
// through a cgroup. --mem sets the first variable, and --mem-per-cpu the second.
func getSlurmLimit(getenv func(string) string) uint64 {
	getNumber := func(name string) uint64 {
		number, _ := strconv.ParseUint(getenv(name), 10, 32) // 0 if unset
		return number
	}
	mebibytes := getNumber("SLURM_MEM_PER_NODE")
	if mebibytes == 0 {
		mebibytes = getNumber("SLURM_MEM_PER_CPU") * max(1, getNumber("SLURM_CPUS_ON_NODE"))
	}
	if mebibytes == 0 {
		return math.MaxInt64
	}
	return mebibytes << 20
}
