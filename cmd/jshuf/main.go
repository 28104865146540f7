// Jshuf shuffles documents, or draws a sample of them.
package main

import (
	"errors"
	"math"

	"jsieve/internal/cli"
	"jsieve/internal/extsort/shuffle"
	"jsieve/internal/stream"
)

const help = `Writes the documents in a uniformly random order that depends only on --seed
and their positions in the input. What does not fit in --memory spills to disk.

With -n it prints the first documents of that order: a uniform sample, drawn in
one pass that stores little more than the sample.`

type options struct {
	seed       uint64
	sampleSize int64
}

func (o *options) AddFlags(f *cli.Flags) {
	f.Uint64Var(&o.seed, "seed", 0, "the `number` that determines the order")
	f.Int64VarP(&o.sampleSize, "head-count", "n", 0, "print only this `number` of documents (default all)")
	f.Spilling()
}

func (o *options) check(*cli.Env) error {
	if o.sampleSize < 0 {
		return errors.New("-n must not be negative")
	}
	return nil
}

func main() {
	var opts options
	cli.Main(&cli.Command{
		Name:     "jshuf",
		Summary:  "shuffle documents, or draw a sample",
		Help:     help,
		Examples: []string{"jshuf --seed 7 corpus.jsonl -o shuffled.jsonl.zst", "jshuf -n 10 corpus.jsonl | jgrep --show"},
		Kind:     cli.Rewriter,
		Behavior: 1,
		Flags:    opts.AddFlags,
		Check:    opts.check,
		Run:      func(env *cli.Env) error { return runShuffle(env, opts) },
	})
}

func runShuffle(env *cli.Env, opts options) error {
	shuffler := shuffle.New(env.Memory(), func() (shuffle.File, error) { return env.Scratch() })
	defer shuffler.Close()
	sources, err := env.ListSources()
	if err != nil {
		return err
	}
	var job stream.Job
	lines := new(rereader)
	output := shuffle.Output{WorkerCount: env.Cores, MaxLines: math.MaxInt64}
	if env.Flags.Changed("head-count") {
		s := newSample(shuffler, opts, &env.Report)
		job.NewWorker = s.newWorker
		output.MaxLines, output.OnWritten = opts.sampleSize, s.countOutput
	} else {
		lines = newRereader(shuffler, sources, env.Memory())
		job.NewWorker = func() stream.Worker {
			return stream.Worker{Process: func(d *stream.Doc) error { return lines.add(d, shuffle.Key(opts.seed, d.Position())) }}
		}
		output.ReadLine = lines.readLine
	}
	job.Consumes = true
	if err := env.StreamSources(sources, job); err != nil {
		return err
	}
	output.Writer = env.Out
	if err := shuffler.WriteLines(output); err != nil {
		return err
	}
	return lines.checkUnchanged()
}
