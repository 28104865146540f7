package memory

import "testing"

func TestLimitFollowsTheSlurmAllocation(t *testing.T) {
	t.Setenv("SLURM_MEM_PER_NODE", "")
	t.Setenv("SLURM_MEM_PER_CPU", "10")
	t.Setenv("SLURM_CPUS_ON_NODE", "3")
	if actual := Limit(); actual != 30<<20 {
		t.Errorf("--mem-per-cpu: actual %d", actual)
	}
	t.Setenv("SLURM_MEM_PER_NODE", "20")
	if actual := Limit(); actual != 20<<20 {
		t.Errorf("--mem: actual %d", actual)
	}
}
