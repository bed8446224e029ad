package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"regexp"
	"time"

	"github.com/urfave/cli/v3"
)

func jsonFlag() cli.Flag { return &cli.BoolFlag{Name: "json", Usage: "print JSON"} }

func (a *App) printJSON(value any) error {
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	a.printEncoded(encoded.Bytes())
	return nil
}

// terminalControl is what JSON lets a string hold although a terminal acts on it.
var terminalControl = regexp.MustCompile(`[\x{7f}-\x{9f}\x{202a}-\x{202e}\x{2066}-\x{2069}]`)

// printEncoded prints JSON text, with the same value but no control characters.
func (a *App) printEncoded(encoded []byte) {
	a.write(terminalControl.ReplaceAllStringFunc(string(bytes.TrimSpace(encoded)), func(control string) string {
		return fmt.Sprintf(`\u%04x`, []rune(control)[0])
	}))
}

// printCompact prints JSON text on one line.
func (a *App) printCompact(encoded []byte) {
	var line bytes.Buffer
	_ = json.Compact(&line, encoded) // it has been decoded before
	a.printEncoded(line.Bytes())
}

func orNull[T ~string](value T) *T {
	if value == "" {
		return nil
	}
	return &value
}

func timeOrNull(at time.Time) *time.Time {
	if at.IsZero() {
		return nil
	}
	return new(at.UTC())
}
