package cli

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"jsieve/internal/fileio"
	"jsieve/internal/humanize"
)

// ProgressVariable names the environment variable with a file descriptor. A
// command that reads files periodically writes to it the number of bytes read
// so far, as a line, so that a build can draw one bar for all its commands.
const ProgressVariable = "JSIEVE_PROGRESS_FD"

// ClearLine erases the terminal's current line.
const ClearLine = "\r\x1b[K"

// FormatProgress returns a progress bar with the throughput and the time left.
func FormatProgress(label string, doneBytes, totalBytes int64, elapsed time.Duration) string {
	const width = 24
	fraction := min(1, humanize.Fraction(doneBytes, totalBytes))
	bar := fmt.Sprintf("%s: [%-*s] %3.0f%% of %s", label, width, strings.Repeat("=", int(fraction*width)), 100*fraction, humanize.Bytes(totalBytes))
	if fraction == 0 || elapsed <= 0 {
		return bar
	}
	remaining := time.Duration(elapsed.Seconds()*(1-fraction)/fraction) * time.Second
	return fmt.Sprintf("%s, %s/s, %s left", bar, humanize.Bytes(int64(float64(doneBytes)/elapsed.Seconds())), remaining)
}

// showProgress draws a bar on stderr until the returned function is called.
func showProgress(tool string, totalBytes int64) (stop func()) {
	start := time.Now()
	isDrawn := false
	stopTicker := watchBytesRead(500*time.Millisecond, func(readBytes int64) {
		fmt.Fprint(os.Stderr, ClearLine, FormatProgress(tool, readBytes, totalBytes, time.Since(start)), "\r")
		isDrawn = true
	})
	return func() {
		stopTicker()
		if isDrawn {
			fmt.Fprint(os.Stderr, ClearLine)
		}
	}
}

// sendProgress implements ProgressVariable until the returned function is called.
func sendProgress() (stop func()) {
	descriptor, err := strconv.Atoi(os.Getenv(ProgressVariable))
	if err != nil {
		return func() {}
	}
	// If the descriptor was not inherited, its number may now be an output of this process.
	flags, err := unix.FcntlInt(uintptr(descriptor), unix.F_GETFD, 0)
	if err != nil || flags&unix.FD_CLOEXEC != 0 {
		return func() {}
	}
	return watchBytesRead(250*time.Millisecond, func(readBytes int64) {
		_, _ = unix.Write(descriptor, fmt.Appendln(nil, readBytes)) // progress is optional
	})
}

// watchBytesRead periodically calls report with the bytes read since the start.
func watchBytesRead(interval time.Duration, report func(readBytes int64)) (stop func()) {
	offset := fileio.BytesRead.Load()
	return StartTicker(interval, func() { report(fileio.BytesRead.Load() - offset) })
}

// StartTicker calls tick at each interval. No call is running once stop has returned.
func StartTicker(interval time.Duration, tick func()) (stop func()) {
	stopping := make(chan struct{})
	go func() {
		for ticks := time.Tick(interval); ; {
			select {
			case <-stopping:
				return
			case <-ticks:
				tick()
			}
		}
	}()
	return func() { stopping <- struct{}{} }
}
