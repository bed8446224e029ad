// Package command writes the command lines that messages recommend, so that they are safe to paste.
package command

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/sursa/terraform-provider-sursa/internal/duration"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Program is what users type.
const Program = "terraform-provider-sursa"

// SomeURL stands for a URL that the user has to fill in.
const SomeURL = "URL"

var plainWord = regexp.MustCompile(`^[\w.,:/=@+-]+$`)

// Line returns a command line for a POSIX shell, whatever the server calls things.
func Line(words ...string) string {
	line := Program
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}

// Shown returns a URL as a command line may show it.
func Shown(url string) string {
	if url == "" || scrub.MayHoldToken(url) {
		return SomeURL
	}
	return url
}

// TargetOf returns the value for -to that reaches a webhook's receiver.
func TargetOf(webhook sursa.Webhook) string {
	if Shown(webhook.URL) == SomeURL {
		return SomeURL
	}
	return cmp.Or(webhook.SandboxReceiverURL, webhook.URL)
}

// Replay returns the line that sends the events to the target.
func Replay(replay recovery.Replay, target string) string {
	words := []string{"replay"}
	for _, id := range replay.Events {
		words = append(words, string(id))
	}
	if replay.Webhook != "" {
		words = append(words, "-webhook", string(replay.Webhook))
	}
	if len(replay.Events) == 0 {
		since := "30d"
		if !replay.Since.IsZero() {
			since = duration.Text(replay.Since)
		}
		words = append(words, "-since", since)
	}
	if len(replay.Types) > 0 {
		words = append(words, "-events", strings.Join(replay.Types, ","))
	}
	if replay.IsThin {
		words = append(words, "-payload", "thin")
	}
	if len(replay.Skip) > 0 {
		words = append(words, "-skip", sursa.JoinIDs(replay.Skip, ","))
	}
	if replay.KeepsGoing {
		words = append(words, "-keep-going")
	}
	return Line(append(words, "-to", target)...)
}
