package test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func skipWithoutSlurm(t *testing.T) {
	if os.Getenv("SLURM_CONF") == "" {
		t.Skip("no Slurm for tests: see scripts/local-slurm.sh")
	}
}

func newSlurmProject(t *testing.T, config string, documents int, datasets ...string) *project {
	skipWithoutSlurm(t)
	p := newProject(t, config, documents, datasets...)
	t.Cleanup(func() {
		for _, path := range must(filepath.Glob(filepath.Join(p.out, "_logs", "slurm", "*"))) {
			if log := must(os.ReadFile(path)); t.Failed() && len(log) > 0 {
				t.Logf("%s: %s", filepath.Base(path), log)
			}
		}
	})
	return p
}

// submit returns the ids of the jobs, which are canceled when the test ends.
func (p *project) submit(environment ...string) []string {
	p.t.Helper()
	actual := runCommand(p.t, "", slices.Concat([]string{"env"}, environment, p.getCommand("slovenian", "SLURM=1")))
	match := regexp.MustCompile(`submitted Slurm jobs \D*([\d ]+);`).FindStringSubmatch(actual.stderr)
	if actual.status != 0 || match == nil {
		p.t.Fatalf("exit status %d: %s", actual.status, actual.stderr)
	}
	ids := strings.Fields(match[1])
	p.t.Cleanup(func() { runCommand(p.t, "", []string{"scancel"}, ids...) })
	return ids
}

func (p *project) expectSecondBuildRejected(environment ...string) {
	p.t.Helper()
	actual := runCommand(p.t, "", slices.Concat([]string{"env"}, environment, p.getCommand("slovenian")))
	if actual.status == 0 || !strings.Contains(actual.stderr, "another build is running") {
		p.t.Errorf("a second build: exit status %d: %s", actual.status, actual.stderr)
	}
}

func TestSlurmBuildsTheSameCorpus(t *testing.T) {
	config := shardedConfig + "slurm: {time: '10:00', memory: 500M, max_array: 3}\ncustom_filter: {command: sh filter.sh}"
	p := newSlurmProject(t, config, 100, "a", "b")
	saveFile(t, filepath.Join(filepath.Dir(p.config), "filter.sh"), "sed 1d")
	// The first job to reach the quality stage is killed.
	hookDir := t.TempDir()
	hook := saveFile(t, filepath.Join(hookDir, "hook"), fmt.Sprintf(
		`if [ "${SLURM_JOB_NAME-}" = quality ] && mkdir %s/killed 2>/dev/null; then scancel --signal=KILL --full "$SLURM_JOB_ID"; sleep 60; fi`, hookDir))
	// The user's filter for squeue must not end the wait.
	submit := append([]string{"env", "BASH_ENV=" + hook, "SQUEUE_STATES=suspended"}, p.getCommand("slovenian", "SLURM=1", "WAIT=1")...)
	if actual := runCommand(t, "", submit); actual.status == 0 || !strings.Contains(actual.stderr, "the build is incomplete") || p.hasPath("05_2_dedup") {
		t.Fatalf("exit status %d: %s", actual.status, actual.stderr)
	}
	before := p.getModTimes()
	succeed(t, "", submit)
	if sentinel := "02_spam/a/.complete"; before[sentinel].IsZero() || !before[sentinel].Equal(p.getModTimes()[sentinel]) {
		t.Error("the second submission redid a finished stage")
	}
	p.expectRebuilt("")
	p.expectSameAsFreshBuild()
}

func TestSlurmAcceptsTenThousandShards(t *testing.T) {
	p := newSlurmProject(t, "near_dedup: {enabled: true}\nshard: {max_shard_bytes: 1000}\nslurm: {options: [--hold]}", 1, "a")
	must(0, os.Truncate(p.getSourcePath("a"), 10_000*1000)) // the held jobs never read it
	ids := p.submit()
	queue := succeed(t, "", []string{"squeue", "--noheader", "--array", "--jobs=" + strings.Join(ids, ",")})
	if actual := strings.Count(queue, "\n"); actual < 2000 || actual > 4000 {
		t.Errorf("%d queued jobs, expected from 2000 to the default max_jobs of 4000", actual)
	}
	p.expectSecondBuildRejected("SQUEUE_PARTITION=other", "SQUEUE_STATES=running")
}

func TestSlurmQueuesWhileNodesAreDrained(t *testing.T) {
	skipWithoutSlurm(t)
	// Not parallel: it drains the node that scripts/local-slurm.sh started.
	dir := t.TempDir()
	p := &project{t: t, config: saveFile(t, filepath.Join(dir, "config.yaml"), "slurm: {partition: typo}"), out: filepath.Join(dir, "out")}
	succeed(t, "", []string{"scontrol", "update", "NodeName=localhost", "State=DRAIN", "Reason=test"})
	t.Cleanup(func() { succeed(t, "", []string{"scontrol", "update", "NodeName=localhost", "State=RESUME"}) })
	p.expectFailure("invalid partition", "slovenian", "SLURM=1")
	saveFile(t, p.config, "")
	p.submit()
	p.expectSecondBuildRejected()
}

// A second cluster needs an accounting database, so wrappers make the local Slurm
// behave like one: it is reachable only with --clusters=remote.
func TestSlurmKeepsTheClusterOfAJob(t *testing.T) {
	p := newSlurmProject(t, "slurm: {options: [--hold, --clusters=remote]}", 1, "a")
	wrapperDir := t.TempDir()
	for name, filter := range map[string]string{"sbatch": `sed 's/$/;remote/'`, "squeue": "cat", "scancel": "cat"} {
		wrapper := saveFile(t, filepath.Join(wrapperDir, name), fmt.Sprintf(`#!/bin/bash
set -o pipefail
args=()
for arg; do [[ $arg == --clusters=remote ]] || args+=("$arg"); done
[[ ${#args[@]} == "$#" ]] || %s "${args[@]}" | %s
`, must(exec.LookPath(name)), filter))
		must(0, os.Chmod(wrapper, 0o777))
	}
	path := "PATH=" + wrapperDir + string(os.PathListSeparator) + os.Getenv("PATH")
	p.submit(path)
	p.expectSecondBuildRejected(path)
}

func TestSlurmMemoryPerCPULimitsTheCommands(t *testing.T) {
	p := newSlurmProject(t, "slurm: {cpus: 2, options: [--mem-per-cpu=200M]}", 5, "a")
	dir := t.TempDir()
	argsLog := filepath.Join(dir, "args")
	probe := saveFile(t, filepath.Join(dir, "jprobe"), "#!/bin/sh\necho \"$*\" >> "+argsLog+"\nexec jdedup \"$@\"\n")
	must(0, os.Chmod(probe, 0o777))
	makefile := saveFile(t, filepath.Join(dir, "probe.mk"), "include "+root+`/scripts/common.mk
define probe.stages
- name: probe
  folders: [data]
  steps:
  - run: jprobe "${probe[@]}" "${inputs[@]}" -o "$output$suffix"
endef
$(call jsieve.recipe,probe,)
`)
	succeed(t, "", []string{"env", "PATH=" + dir + string(os.PathListSeparator) + os.Getenv("PATH"),
		"make", "-f", makefile, "IN=" + p.in, "OUT=" + p.out, "CONFIG=" + p.config, "SLURM=1", "WAIT=1"})
	args := string(must(os.ReadFile(argsLog)))
	match := regexp.MustCompile(`-j 2 --memory=(\d+)`).FindStringSubmatch(args)
	if match == nil || must(strconv.Atoi(match[1])) > 200<<20 || must(strconv.Atoi(match[1])) < 100<<20 {
		t.Errorf("expected -j 2 and a --memory of about half of 400 MiB:\n%s", args)
	}
}
