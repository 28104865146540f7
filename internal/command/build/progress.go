package build

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"jsieve/internal/cli"
)

const progressInterval = 250 * time.Millisecond

// progressBar is the build's one bar. It shows the running step, and how much of
// that step's input files is read. It does nothing unless stderr is a terminal.
type progressBar struct {
	// stderr is where messages go; it erases the bar first.
	stderr io.Writer

	mutex                 sync.Mutex
	label                 string
	startTime             time.Time
	totalBytes, doneBytes int64
	// readBytes has the progress of the running jobs, and jobBytes their sizes.
	readBytes, jobBytes map[*job]int64
	isDrawn             bool
}

func newProgressBar() *progressBar {
	b := &progressBar{stderr: os.Stderr}
	if cli.StderrIsTerminal() {
		b.stderr = b
	}
	return b
}

func (b *progressBar) isEnabled() bool { return b.stderr == io.Writer(b) }

// start redraws the bar until the returned function is called.
func (b *progressBar) start() (stop func()) {
	if !b.isEnabled() {
		return func() {}
	}
	stopTicker := cli.StartTicker(progressInterval, b.draw)
	return func() {
		stopTicker()
		_, _ = b.Write(nil)
	}
}

// Write erases the bar, and writes to stderr.
func (b *progressBar) Write(data []byte) (int, error) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if b.isDrawn {
		fmt.Fprint(os.Stderr, cli.ClearLine)
		b.isDrawn = false
	}
	return os.Stderr.Write(data)
}

func (b *progressBar) draw() {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	done := b.doneBytes
	for j, read := range b.readBytes {
		done += min(read, b.jobBytes[j])
	}
	line := b.label
	if done > 0 {
		line = cli.FormatProgress(b.label, done, b.totalBytes, time.Since(b.startTime))
	}
	fmt.Fprint(os.Stderr, cli.ClearLine, line, "\r")
	b.isDrawn = true
}

func (b *progressBar) beginStep(label string, jobs []*job) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.label = label
	b.startTime = time.Now()
	b.totalBytes = 0
	b.doneBytes = 0
	b.readBytes = map[*job]int64{}
	b.jobBytes = map[*job]int64{}
	for _, j := range jobs {
		b.jobBytes[j] = j.getInputBytes()
		b.totalBytes += b.jobBytes[j]
	}
}

func (b *progressBar) finishJob(j *job) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.doneBytes += b.jobBytes[j]
	delete(b.readBytes, j)
}

// watchCommand makes a command, not yet started, report how much of the job's
// input it has read. The returned function must be called once it has exited.
func (b *progressBar) watchCommand(j *job, command *exec.Cmd) (finish func()) {
	if !b.isEnabled() {
		return func() {}
	}
	reader, writer, err := os.Pipe()
	if err != nil {
		return func() {} // the bar then advances when the job ends
	}
	command.ExtraFiles = []*os.File{writer}
	command.Env = append(command.Env, cli.ProgressVariable+"=3") // the first of ExtraFiles
	b.mutex.Lock()
	earlierBytes := b.readBytes[j] // read by earlier iterations of a dataset loop
	b.mutex.Unlock()
	var group sync.WaitGroup
	group.Go(func() {
		for lines := bufio.NewScanner(reader); lines.Scan(); {
			read, _ := strconv.ParseInt(lines.Text(), 10, 64)
			b.mutex.Lock()
			b.readBytes[j] = earlierBytes + read
			b.mutex.Unlock()
		}
	})
	return func() {
		writer.Close()
		group.Wait()
		reader.Close()
	}
}
