package driver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os/exec"
	"regexp"
)

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+`)

// StartServer runs a program that prints its loopback URL when it is ready, and returns that URL.
// Its later lines go to log. Calling stop ends it and waits for it.
func StartServer(ctx context.Context, env []string, log io.Writer, executable string, args ...string) (url string, stop func(), err error) {
	ctx, cancel := context.WithCancel(ctx)
	reader, writer := io.Pipe()
	command := exec.CommandContext(ctx, executable, args...)
	command.Env = env
	command.Stdout = writer
	command.Stderr = writer
	exited := make(chan struct{})
	go func() {
		writer.CloseWithError(command.Run())
		close(exited)
	}()
	stop = func() { cancel(); <-exited }

	lines := bufio.NewReader(reader)
	first, err := lines.ReadString('\n')
	go func() { _, _ = io.Copy(log, lines) }() // ends with the program
	url = loopbackURL.FindString(first)
	if url == "" {
		stop()
		return "", nil, fmt.Errorf("%s did not start: %q, %v", executable, first, err) //nolint:errorlint // err may be nil
	}
	return url, stop, nil
}
