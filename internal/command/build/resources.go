package build

import (
	"slices"

	"jsieve/internal/recipe"
)

// A command's peak memory is its --memory, plus these overheads.
const (
	bytesPerCommand = 16 << 20
	bytesPerWorker  = 6 << 20
)

const (
	// minCommandMemory is the smallest --memory that is worth running more jobs at once for.
	minCommandMemory = 32 << 20
	// spillWeight is how many times more memory a command gets if it can spill,
	// as its tables grow with the input.
	spillWeight = 4
)

// resources is a job's part of the build's budgets.
type resources struct {
	// reservedCores is what the job takes from the core budget. It exceeds
	// workers when memory, and not the number of cores, limits the concurrency.
	reservedCores int
	// workers is the -j of each command. The commands of a pipe wait for each
	// other, so each may use all of the job's cores.
	workers int
	// memoryPerWeight times a command's weight is its --memory.
	memoryPerWeight int64
}

func getMemoryWeight(call *Call) int64 {
	if call.hasFlag(tempDirFlag) {
		return spillWeight
	}
	return 1
}

// allocateResources divides the budgets among jobs, which are sorted by size,
// largest first. They are taken in waves of one job per core, and within a wave
// each job gets cores in proportion to its input. So few jobs use many cores
// each, and so do the jobs of a last, partial wave.
func allocateResources(jobs []*job, cores int, memory int64) {
	for wave := range slices.Chunk(jobs, cores) {
		var waveBytes int64
		for _, j := range wave {
			waveBytes += 1 + j.getInputBytes()
		}
		// Rounding the cumulative sum leaves no core unallocated.
		var cumulativeBytes int64
		allocatedCores := 0
		for _, j := range wave {
			cumulativeBytes += 1 + j.getInputBytes()
			cumulativeCores := int(float64(cores)*float64(cumulativeBytes)/float64(waveBytes) + 0.5)
			j.resources = fitIntoMemory(j.tasks[0].getStep(), max(1, cumulativeCores-allocatedCores), cores, memory)
			allocatedCores = cumulativeCores
		}
	}
}

// fitIntoMemory returns the resources of a job that is allocated jobCores of
// totalCores. Each reserved core comes with an equal part of totalMemory, so the
// jobs that run at once stay within it.
func fitIntoMemory(step *Step, jobCores, totalCores int, totalMemory int64) resources {
	var commandCount, totalWeight int64
	for _, call := range step.Calls {
		if call.Kind == recipe.Command {
			commandCount++
			totalWeight += getMemoryWeight(call)
		}
	}
	commandCount = max(1, commandCount)
	totalWeight = max(1, totalWeight)
	memoryPerCore := max(1, totalMemory/int64(totalCores))
	minMemory := commandCount*(bytesPerCommand+bytesPerWorker) + totalWeight*minCommandMemory
	minCores := (minMemory + memoryPerCore - 1) / memoryPerCore
	reservedCores := min(max(int64(jobCores), minCores), int64(totalCores))

	available := reservedCores*memoryPerCore - commandCount*bytesPerCommand
	// The overhead of the workers may take up to half.
	workers := min(int64(jobCores), max(1, available/2/(commandCount*bytesPerWorker)))
	available -= commandCount * workers * bytesPerWorker
	const minMemoryPerWeight = 4 << 20
	return resources{
		reservedCores:   int(reservedCores),
		workers:         int(workers),
		memoryPerWeight: max(minMemoryPerWeight, available/totalWeight),
	}
}
