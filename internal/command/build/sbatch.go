package build

// This file calls Slurm's commands. A job is identified as `sbatch --parsable`
// prints it: "id", or "id;cluster" under --clusters.

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
)

// submitScript submits one line of bash, and returns the job.
func submitScript(line string, options []string) (string, error) {
	output, err := runSlurmCommand("#!/usr/bin/env bash\n"+line+"\n", "sbatch", append([]string{"--parsable"}, options...))
	// A site's submit filter may print lines of its own first.
	return output[strings.LastIndex(output, "\n")+1:], err
}

// filterActiveJobs returns those of the jobs, all of one cluster, that are queued or running.
func filterActiveJobs(jobs []string) ([]string, error) {
	if len(jobs) == 0 {
		return nil, nil
	}
	// A query by id fails for a job that Slurm has purged.
	_, cluster, _ := strings.Cut(jobs[0], ";")
	output, err := runSlurmCommand("", "squeue", append([]string{"--noheader", "--all", "--format=%F"}, getClusterOptions(cluster)...))
	activeIDs := strings.Fields(output)
	return slices.DeleteFunc(slices.Clone(jobs), func(job string) bool {
		id, _, _ := strings.Cut(job, ";")
		return !slices.Contains(activeIDs, id)
	}), err
}

func cancelJobs(jobs []string) error {
	if len(jobs) == 0 {
		return nil
	}
	_, err := runSlurmCommand("", "scancel", formatCancelArgs(jobs))
	return err
}

// formatCancelArgs returns the arguments of scancel for jobs of one cluster.
func formatCancelArgs(jobs []string) []string {
	_, cluster, _ := strings.Cut(jobs[0], ";")
	args := getClusterOptions(cluster)
	for _, job := range jobs {
		id, _, _ := strings.Cut(job, ";")
		args = append(args, id)
	}
	return args
}

func getClusterOptions(cluster string) []string {
	if cluster == "" {
		return nil
	}
	return []string{"--clusters=" + cluster}
}

func runSlurmCommand(stdin, name string, args []string) (string, error) {
	command := exec.Command(name, args...)
	command.Stdin = strings.NewReader(stdin)
	// Variables such as SQUEUE_PARTITION and SCANCEL_STATE would hide some of the build's jobs.
	command.Env = slices.DeleteFunc(os.Environ(), func(entry string) bool {
		return strings.HasPrefix(entry, "SQUEUE_") || strings.HasPrefix(entry, "SCANCEL_")
	})
	output, err := command.Output()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s failed: %s", name, bytes.TrimSpace(exit.Stderr))
	}
	return string(bytes.TrimSpace(output)), err
}
