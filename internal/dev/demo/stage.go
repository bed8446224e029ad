package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const apiKey = "demo-key"

// stage is everything that the story plays on.
type stage struct {
	dir      string
	endpoint string
	provider string
	cli      *driver.CLI
	stops    []func()

	oldSecret    []byte
	missedEvents []string
}

func setUp(ctx context.Context, s *stage) (err error) {
	if s.dir, err = os.MkdirTemp("", "sursa-demo-"); err != nil {
		return err
	}
	mirror := driver.Mirror(filepath.Join(s.dir, "mirror"))
	provider, providerErr := driver.BuildProvider(ctx, mirror)
	receiver, receiverErr := driver.Build(ctx, "./examples/receiver", "receiver")
	terraform, cliErr := driver.FindCLI(ctx)
	if err := errors.Join(providerErr, receiverErr, cliErr); err != nil {
		return err
	}
	s.provider = provider
	if err := s.followStore(); err != nil {
		return err
	}
	receiverURL, err := s.start(ctx, receiver, "-secret-file", s.secretFile(), "-dir", filepath.Join(s.dir, "events"), "-listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.endpoint, err = s.start(ctx, provider, "sandbox", "-api-key", apiKey, "-forward", "hooks.example.com="+receiverURL, "-listen", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Printf("   sandbox at %s, receiver at %s\n", s.endpoint, receiverURL)
	s.cli, err = driver.NewCLI(terraform, s.dir, mirror, s.endpoint, apiKey)
	return err
}

// start passes no environment, so that the receiver cannot pick up a real API key.
func (s *stage) start(ctx context.Context, executable string, args ...string) (string, error) {
	url, stop, err := driver.StartServer(ctx, []string{}, io.Discard, executable, args...)
	if err == nil {
		s.stops = append(s.stops, stop)
	}
	return url, err
}

func (s *stage) tearDown() {
	for _, stop := range s.stops {
		stop()
	}
	os.RemoveAll(s.dir)
}

// storeFile is where an apply writes the secret, and secretFile where the receiver reads it.
func (s *stage) storeFile() string  { return filepath.Join(s.dir, "secret.txt") }
func (s *stage) secretFile() string { return filepath.Join(s.dir, "receiver-secret.txt") }

// followStore gives the receiver each secret as soon as it is in the store.
func (s *stage) followStore() error {
	return errors.Join(os.RemoveAll(s.secretFile()), os.Symlink(s.storeFile(), s.secretFile()))
}

// withOldSecret plays a receiver that has not picked the new secret up.
func (s *stage) withOldSecret(play func() error) error {
	if err := errors.Join(os.Remove(s.secretFile()), os.WriteFile(s.secretFile(), s.oldSecret, 0o600)); err != nil {
		return err
	}
	return errors.Join(play(), s.followStore())
}

func (s *stage) addFile(name string) error {
	content, err := os.ReadFile(driver.InRepository("examples/demo/" + name))
	if err != nil {
		return err
	}
	return s.cli.Write(filepath.Base(name), string(content))
}

var worthShowing = regexp.MustCompile(`^(  # \S+ (will|must) be|Warning: (This|An|Check)|Error:|The previous secret|\d{4}-\S+Z\.|Apply complete|Destroy complete|No changes)`)

// terraform runs a command, prints the gist of its output and checks that it says what is expected.
// It must fail if that is an error, and otherwise succeed.
func (s *stage) terraform(ctx context.Context, expected, subcommand string, args ...string) error {
	fmt.Println("   $ terraform", subcommand, strings.Join(args, " "))
	output, err := s.cli.Run(ctx, subcommand, args...)
	var shown []string
	for line := range strings.Lines(output) {
		if (worthShowing.MatchString(line) || strings.Contains(line, expected)) && !slices.Contains(shown, line) {
			shown = append(shown, line)
			fmt.Println("    ", strings.TrimSpace(line))
		}
	}
	mustFail := strings.HasPrefix(expected, "Error:")
	if !strings.Contains(output, expected) || mustFail != (err != nil) {
		return fmt.Errorf("expected %q in:\n%s", expected, output)
	}
	return nil
}

// command runs one of the provider's own, prints its output and checks its exit code.
func (s *stage) command(ctx context.Context, exitCode int, args ...string) error {
	fmt.Println("   $", filepath.Base(s.provider), strings.Join(args, " "))
	command := exec.CommandContext(ctx, s.provider, args...)
	command.Env = s.cli.Env
	output, err := command.CombinedOutput()
	for line := range strings.Lines(string(output)) {
		fmt.Print("     ", line)
	}
	if got := command.ProcessState.ExitCode(); got != exitCode {
		return errors.Join(fmt.Errorf("it exited %d instead of %d", got, exitCode), err)
	}
	return nil
}

// control calls the sandbox's own API, and returns the id in its reply if there is one.
func (s *stage) control(ctx context.Context, path, body string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint+"/_sandbox/"+path, strings.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Authorization", "Bearer "+apiKey)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return "", fmt.Errorf("/_sandbox/%s answered %s", path, response.Status)
	}
	var reply struct{ ID string }
	err = json.NewDecoder(response.Body).Decode(&reply)
	return reply.ID, err
}

func (s *stage) publish(ctx context.Context) (string, error) {
	return s.control(ctx, "events", `{"type": "card.published", "data": {"card": {"id": "c1"}}}`)
}

func (s *stage) advance(ctx context.Context, span string) error {
	_, err := s.control(ctx, "clock", `{"advance": "`+span+`"}`)
	return err
}

func (s *stage) expectStored(ctx context.Context, id string) error {
	if err := s.advance(ctx, "0s"); err != nil { // waits for the attempts under way
		return err
	}
	if _, err := os.Stat(filepath.Join(s.dir, "events", id+".json")); err != nil {
		fmt.Println("     not stored:", id)
		return err
	}
	fmt.Println("     verified and stored:", id)
	return nil
}

func (s *stage) newClient() *sursa.Client {
	return sursa.New(sursa.Config{Endpoint: s.endpoint, APIKey: apiKey, Config: transport.Config{Timeout: time.Minute, Clock: transport.SystemClock{}}})
}
