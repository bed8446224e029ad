package recovery

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Program is the command that users type.
const Program = "terraform-provider-sursa"

// BadAnswer is an error that lies with the receiver or the webhook, not with the asking.
type BadAnswer struct{ Problem string }

func (e *BadAnswer) Error() string { return e.Problem }

// Answer says what a receiver answered, such as "answered 503 in 4 ms".
func Answer(outcome sursa.Outcome) string {
	answer := "did not answer"
	if outcome.StatusCode != nil {
		answer = fmt.Sprintf("answered %d in %d ms", *outcome.StatusCode, outcome.DurationMS)
	}
	if outcome.Error != nil && *outcome.Error != "" {
		answer += " (" + *outcome.Error + ")"
	}
	return answer
}

var plainWord = regexp.MustCompile(`^[\w.,:/=@+-]+$`)

// Command returns a command line that is safe to paste, whatever the server calls things.
func Command(words ...string) string {
	line := Program
	for _, word := range words {
		if !plainWord.MatchString(word) {
			word = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
		line += " " + word
	}
	return line
}

func quoted(words ...string) string { return "`" + Command(words...) + "`" }

// Count returns "1 event" or "2 events".
func Count(count int, noun string) string {
	return fmt.Sprint(count, " ", english.PluralWord(count, noun, ""))
}

// Join puts a separator between ids.
func Join(ids []sursa.ID, separator string) string {
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = string(id)
	}
	return strings.Join(texts, separator)
}
