package dedupcmd

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"jsieve/internal/cli"
	"jsieve/internal/dedup"
	"jsieve/internal/extsort"
	"jsieve/internal/fileio"
	"jsieve/internal/humanize"
	"jsieve/internal/stream"
)

// runner is one run of a Method.
type runner struct {
	*Options
	env      *cli.Env
	method   *Method
	settings dedup.Options
}

// Run runs the method that buildMethod returns, in the mode of opts.
func Run(env *cli.Env, opts *Options, buildMethod func(dedup.WordVersion) *Method) (err error) {
	method := opts.selectMethod(buildMethod)
	if method.WordVersion == dedup.WordVersion1 {
		env.Notef("using word definition version 1, as the stored files do; rebuild them to use version %d", dedup.CurrentWordVersion)
	}
	r := &runner{Options: opts, env: env, method: method}
	r.settings = dedup.Options{
		Scheme:           method.buildScheme(),
		Memory:           env.Memory(),
		Cores:            env.Cores,
		CreateScratch:    func() (extsort.File, error) { return env.Scratch() },
		OnlyAgainst:      method.OnlyAgainst || opts.onlyAgainst && len(opts.Against) > 0,
		KeepIDs:          env.Explains,
		Chained:          method.Chained,
		ClusterHashCount: method.ClusterHashCount,
	}
	if opts.Mode != ModeSign {
		if err := opts.checkIndexPaths(env); err != nil {
			return err
		}
		r.settings.Against, err = listIndexes(opts.Against)
		if err != nil {
			return err
		}
	}
	if method.VisitIndexHash != nil && opts.Mode != ModeFind {
		if err := dedup.ScanIndexes(r.settings, method.VisitIndexHash); err != nil {
			return err
		}
	}
	switch opts.Mode {
	case ModeSign:
		return r.runSign()
	case ModeFind:
		return r.runFind()
	case ModeFilter:
		return r.runFilter()
	default:
		return r.runStream()
	}
}

func (r *runner) runStream() (err error) {
	var index io.Writer
	if r.SaveIndex != "" {
		index, err = r.env.Create(r.SaveIndex)
		if err != nil {
			return err
		}
	}
	s, err := dedup.NewStream(r.settings, index != nil)
	if err != nil {
		return err
	}
	defer s.Close()
	err = r.env.StreamTwoPass(newStreamJob(s, r.method), r.method.Memory)
	if err != nil || index == nil {
		return err
	}
	if err := r.env.CheckEmptyInputFile(r.SaveIndex); err != nil {
		return err
	}
	return s.WriteIndex(index)
}

func (r *runner) runSign() error {
	if err := os.MkdirAll(r.stateDir, 0o777); err != nil {
		return err
	}
	output, err := r.env.Create(getSignaturePath(r.stateDir, uint64(r.part)))
	if err != nil {
		return err
	}
	signer := dedup.NewSigner(r.settings)
	defer signer.Close()
	r.env.Out = io.Discard // --tag would write the documents that arrive rejected
	p := pass{method: r.method, needsHashes: true, needsIDs: true, needsChecksums: true, steps: signer.Steps()}
	if err := r.env.Stream(stream.Job{NewWorker: p.newWorker, Memory: r.method.Memory, Consumes: true}); err != nil {
		return err
	}
	return signer.Write(output)
}

func (r *runner) runFind() error {
	dir, err := readStateDirectory(r.stateDir)
	if err != nil {
		return err
	}
	if len(dir.parts) == 0 {
		return fmt.Errorf("%s: holds no signatures: run --sign first", r.stateDir)
	}
	hashRange := dedup.Range(r.hashRange)
	output, err := r.env.Create(getRepeatsPath(r.stateDir, hashRange))
	if err != nil {
		return err
	}
	repeatCount, err := dedup.Find(r.settings, dir.listSignatures(), hashRange, output)
	if err != nil {
		return err
	}
	r.env.Notef("range %v of %s parts: %s repeated hashes", &r.hashRange, humanize.Thousands(int64(len(dir.parts))), humanize.Thousands(repeatCount))
	return dir.removeOtherRanges(hashRange.Count)
}

func (r *runner) runFilter() error {
	dir, err := readStateDirectory(r.stateDir)
	if err != nil {
		return err
	}
	part, isSigned := slices.BinarySearch(dir.parts, uint64(r.part))
	if !isSigned {
		return fmt.Errorf("%s: part %d is not signed: run --sign and --find first", r.stateDir, r.part)
	}
	repeats, err := dir.listRepeatsFiles()
	if err != nil {
		return err
	}
	filter, err := dedup.NewFilter(r.settings, dir.listSignatures(), part, repeats)
	if err != nil {
		return err
	}
	defer filter.Close()
	if r.method.ClusterHashCount > 0 {
		if err := loadClusterSizes(filter, filepath.Join(r.stateDir, clusterSizesName)); err != nil {
			return err
		}
	}
	p := pass{method: r.method, needsChecksums: true, steps: filter.Steps(), newIDResolver: filter.NewIDResolver}
	if err := r.env.Stream(stream.Job{NewWorker: p.newWorker, Memory: r.method.Memory}); err != nil {
		return err
	}
	return filter.CheckComplete()
}

// loadClusterSizes loads the file at path, after writing it if it is missing or
// stale. It depends on all ranges, so no --find task can write it. Filter tasks that
// start together each write the same bytes, atomically, and later ones reuse them.
func loadClusterSizes(filter *dedup.Filter, path string) error {
	if filter.LoadClusterSizes(newSource(path)) == nil {
		return nil
	}
	output, err := fileio.Create(path)
	if err != nil {
		return err
	}
	if err := filter.WriteClusterSizes(output); err != nil {
		return err
	}
	if err := output.Close(); err != nil {
		return err
	}
	if err := fileio.WithCleanupLock(output.Commit); err != nil {
		return err
	}
	return filter.LoadClusterSizes(newSource(path))
}
