package recipe

import (
	"strconv"
)

// Slurm is the config's slurm section.
type Slurm struct {
	// Options are passed to every sbatch.
	Options []string
	// Cores is the number of CPUs of each Slurm job.
	Cores int
	// MaxArray limits the size of one job array, and MaxJobs the sum of all arrays.
	MaxArray, MaxJobs int
}

var sbatchOptions = map[string]string{"partition": "--partition", "account": "--account", "time": "--time", "memory": "--mem"}

func (s *Slurm) read(section *Value) error {
	// Slurm's default MaxArraySize is 1001. Its default MaxJobCount is 10,000 for
	// the entire cluster, and counts each element of an array.
	*s = Slurm{Cores: 1, MaxArray: 1000, MaxJobs: 4000}
	if section == nil {
		return nil
	}
	section, err := section.asMap("slurm")
	if err != nil {
		return err
	}
	counts := map[string]*int{"cpus": &s.Cores, "max_array": &s.MaxArray, "max_jobs": &s.MaxJobs}
	for _, key := range section.listKeys() {
		switch v := section.Fields[key]; {
		case sbatchOptions[key] != "":
			if err := v.checkScalar("slurm." + key); err != nil {
				return err
			}
			if v.Text != "" {
				s.Options = append(s.Options, sbatchOptions[key]+"="+v.Text)
			}
		case counts[key] != nil:
			count, err := strconv.Atoi(v.Text)
			if err != nil || count < 1 {
				return v.errorf("slurm.%s must be a positive integer, not %q", key, v.Text)
			}
			*counts[key] = count
		case key == "options":
			s.Options = append(s.Options, v.listTexts()...)
		default:
			return newUnknownKeyError(v, "slurm.", key, []string{"partition", "account", "time", "memory", "cpus", "max_array", "max_jobs", "options"})
		}
	}
	return nil
}
