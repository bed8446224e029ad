package sandbox

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
)

const usage = `Usage: terraform-provider-sursa sandbox [flags]

Runs an in-memory stand-in for Sursa's webhook API, delivery included.

  POST /_sandbox/events {"type": "card.published", "data": {}}  publishes an event
  POST /_sandbox/clock  {"advance": "25h"}                      moves time on

Flags:
`

// Run is the sandbox subcommand. It serves until ctx ends.
func Run(ctx context.Context, args []string, stdout io.Writer) error {
	// Ids differ from run to run, so that state from an earlier run cannot mistake a new webhook for its own.
	options := Options{FirstID: time.Now().UnixMilli(), Log: stdout, Forward: map[string]*url.URL{}}
	flags := flag.NewFlagSet("sandbox", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	listen := flags.String("listen", "127.0.0.1:8787", "the `address` to listen on")
	flags.Func("api-key", "the only `key` accepted (default random)", options.setAPIKey)
	flags.Func("forward", "send deliveries for https://HOST/path to URL/path, given as `HOST=URL`; repeatable", options.addForward)
	flags.Func("latency", "a `delay` for every API request, such as 100ms", func(text string) (err error) {
		options.Latency, err = duration.Parse(text)
		return err
	})
	flags.IntVar(&options.RateLimit, "rate-limit", 0, "API `requests` per second before 429 (default unlimited)")

	switch err := flags.Parse(args); {
	case errors.Is(err, flag.ErrHelp):
		fmt.Fprint(stdout, usage)
		flags.SetOutput(stdout)
		flags.PrintDefaults()
		return nil
	case err != nil:
		return fmt.Errorf("%w; -help lists the flags", err)
	case flags.NArg() > 0:
		return fmt.Errorf("unexpected argument %q; -help lists the flags", flags.Arg(0))
	case options.RateLimit < 0:
		return errors.New("-rate-limit must not be negative")
	}

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", strings.TrimSpace(*listen))
	if err != nil {
		return fmt.Errorf("%w; choose another HOST:PORT with -listen", err)
	}
	sandbox := New(options)
	defer sandbox.Close()
	fmt.Fprintf(stdout, "export SURSA_ENDPOINT=http://%s\nexport SURSA_API_KEY=%s\n", reachable(listener.Addr().(*net.TCPAddr)), sandbox.APIKey())

	server := &http.Server{Handler: sandbox, ReadTimeout: time.Minute}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// reachable names loopback for a listener on all interfaces, since the provider sends plain HTTP nowhere else.
func reachable(address *net.TCPAddr) *net.TCPAddr {
	if address.IP.IsUnspecified() {
		return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: address.Port}
	}
	return address
}

// shellWord keeps the printed export line safe to paste.
var shellWord = regexp.MustCompile(`^[\w.+/=:@-]+$`)

func (o *Options) setAPIKey(text string) error {
	o.APIKey = strings.TrimSpace(text)
	if !shellWord.MatchString(o.APIKey) {
		return errors.New("use only letters, digits and _.+/=:@-")
	}
	return nil
}

func (o *Options) addForward(text string) error {
	host, target, _ := strings.Cut(text, "=")
	host = strings.TrimPrefix(strings.ToLower(strings.TrimSpace(host)), "https://")
	host = strings.TrimSuffix(strings.TrimSuffix(host, "/"), ":443")
	parsed, err := url.Parse(strings.TrimSpace(target))
	switch {
	case err != nil || host == "" || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https":
		return errors.New("write HOST=URL, such as hooks.example.com=http://127.0.0.1:8080")
	case strings.Contains(host, "/"):
		return errors.New("HOST takes no path: each delivery keeps its own")
	case parsed.User != nil || parsed.RawQuery != "":
		return errors.New("URL takes no user info or query: each delivery keeps its own")
	case o.Forward[host] != nil:
		return fmt.Errorf("%s is forwarded twice", host)
	}
	o.Forward[host] = parsed
	return nil
}
