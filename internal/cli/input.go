package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

const (
	secretVariable = "SURSA_WEBHOOK_SECRET"

	maxSecretFileBytes = 64 << 10
	maxRequestBytes    = 16 << 20
)

func (a *App) apiSettings() (endpoint, apiKey string, err error) {
	endpoint, err = sursa.ParseEndpoint(cmp.Or(strings.TrimSpace(a.Getenv("SURSA_ENDPOINT")), sursa.DefaultEndpoint))
	if err != nil {
		return "", "", fmt.Errorf("SURSA_ENDPOINT: %w", err)
	}
	apiKey, err = sursa.ParseAPIKey(a.Getenv("SURSA_API_KEY"))
	if err != nil {
		return "", "", fmt.Errorf("SURSA_API_KEY: %w", err)
	}
	if apiKey == "" {
		return "", "", errors.New("set SURSA_API_KEY to a key with the admin role and the webhooks:manage scope")
	}
	return endpoint, apiKey, nil
}

func (a *App) inventory() (*inventory.Inventory, error) {
	endpoint, apiKey, err := a.apiSettings()
	if err != nil {
		return nil, err
	}
	return inventory.New(sursa.Config{
		Endpoint: endpoint, APIKey: apiKey, UserAgent: program + "/" + a.Version,
		Config: transport.Config{Network: a.Network, MaxRetries: sursa.DefaultMaxRetries, Timeout: sursa.DefaultTimeout, Clock: a.Clock},
	}), nil
}

// parseFlag returns the zero value for a flag that is neither given nor has a default. Flags are read
// here and not by the library, whose errors would quote a URL with its token.
func parseFlag[T any](command *cli.Command, name string, parse func(string) (T, error)) (T, error) {
	var value T
	if !command.IsSet(name) && command.String(name) == "" {
		return value, nil
	}
	value, err := parse(command.String(name))
	if err != nil {
		return value, fmt.Errorf("-%s: %w", name, err)
	}
	return value, nil
}

// parseListFlag reads a flag that may be repeated, and whose values may be separated by commas or spaces.
func parseListFlag[T any](command *cli.Command, name string, parse func(string) (T, error)) ([]T, error) {
	var values []T
	for text := range strings.FieldsSeq(strings.ReplaceAll(strings.Join(command.StringSlice(name), " "), ",", " ")) {
		value, err := parse(text)
		if err != nil {
			return nil, fmt.Errorf("-%s: %w", name, err)
		}
		values = append(values, value)
	}
	if command.IsSet(name) && len(values) == 0 {
		return nil, fmt.Errorf("-%s is empty; give it a value, or leave it out", name)
	}
	return values, nil
}

func eventsFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "events", Usage: "only these `TYPES`, separated by commas, such as card.*"}
}

func (a *App) parseTypes(command *cli.Command) (sursa.Types, error) {
	return parseListFlag(command, "events", a.parseType)
}

// parseType warns of a type that looks misspelt.
func (a *App) parseType(text string) (sursa.TypePattern, error) {
	if strings.HasPrefix(strings.ToLower(text), "evt_") {
		return "", fmt.Errorf("%.60q is an event's id, not a type such as card.published; replay and events take an id as an argument", text)
	}
	pattern, err := sursa.ParseTypePattern(text)
	if hint := sursa.Misspelling(string(pattern)); hint != "" {
		a.notef("Warning: %s", hint)
	}
	return pattern, err
}

var eventID = regexp.MustCompile(`^evt_[0-9a-f]{32}$`)

// parseEventID insists on the documented form, so that a type or a cut-off id is named before anything is sent.
func parseEventID(text string) (sursa.ID, error) {
	id := strings.ToLower(strings.Trim(text, "\"' \t\r\n"))
	if !eventID.MatchString(id) {
		return "", fmt.Errorf("%.60q is not an event's id, which is evt_ and 32 hex digits", text)
	}
	return sursa.ID(id), nil
}

func parseWebhookName(name string) (string, error) { return name, checkNames(name) }

const momentFormat = "an RFC 3339 time, a date, or a span before now such as 72h or 3d"

func noArguments(command *cli.Command) error {
	if command.Args().Present() {
		return fmt.Errorf("unexpected argument: %s takes only flags, and -help lists them", command.Name)
	}
	return nil
}

// checkNames refuses a malformed WEBHOOK before anything is sent.
func checkNames(names ...string) error {
	for _, name := range names {
		_, err := sursa.ParseID(name)
		if sursa.LooksLikeURL(name) {
			err = sursa.CheckWebhookURL(name)
		}
		if err != nil {
			return fmt.Errorf("a webhook is named by its id or its URL: %w", err)
		}
	}
	return nil
}

// checkArguments refuses a credential anywhere on the command line, before an error or a request could repeat it.
// The sandbox is told its key by a flag.
func (a *App) checkArguments(args []string) error {
	apiKey := strings.TrimSpace(a.Getenv("SURSA_API_KEY"))
	for _, arg := range args {
		if signingSecret.MatchString(arg) {
			return errors.New("an argument is a signing secret: put it in " + secretVariable + ", or give -secret-file the name of a file, not the secret itself")
		}
		if arg == apiKey && sursa.HoldsAPIKey(arg, apiKey) && args[0] != "sandbox" {
			return errors.New("an argument is the API key, which belongs only in SURSA_API_KEY")
		}
	}
	return nil
}

var signingSecret = regexp.MustCompile(`(^|[="' ])whsec_[\w+/=-]+["' \r\n]*$`)

// withoutURLs hides the URLs among the arguments in a message, since a misplaced one gets quoted.
func withoutURLs(message string, args []string) string {
	for _, arg := range args {
		_, address, isURL := strings.Cut(strings.TrimSpace(arg), "://")
		if host, _, _ := strings.Cut(address, "/"); isURL && (host != address || strings.ContainsAny(host, "@?")) {
			message = strings.ReplaceAll(message, address, "[redacted]")
		}
	}
	return message
}

// readBytes reads a file, or standard input for "-".
func (a *App) readBytes(ctx context.Context, name string, limit int64) ([]byte, error) {
	from := a.Stdin
	if name != "-" {
		file, err := os.Open(name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		from = file
	}
	content, err := readUntilInterrupted(ctx, io.LimitReader(from, limit+1))
	if err == nil && int64(len(content)) > limit {
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB", name, limit>>10)
	}
	return content, err
}

// readUntilInterrupted leaves the read behind, since one from a terminal cannot be cancelled.
func readUntilInterrupted(ctx context.Context, from io.Reader) ([]byte, error) {
	reader, writer := io.Pipe()
	stop := context.AfterFunc(ctx, func() { writer.CloseWithError(ctx.Err()) })
	defer stop()
	go func() {
		_, err := io.Copy(writer, from)
		writer.CloseWithError(err)
	}()
	return io.ReadAll(reader)
}

// readText follows a byte-order mark, and otherwise leaves every byte as it is.
func (a *App) readText(ctx context.Context, name string, limit int64) ([]byte, error) {
	content, err := a.readBytes(ctx, name, limit)
	if err != nil {
		return nil, err
	}
	content, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), content)
	return content, err
}
