package cli

import (
	"fmt"

	"github.com/dustin/go-humanize/english"

	"github.com/sursa/terraform-provider-sursa/internal/command"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// wordRemedy says what to do in terms of commands, which stand in backticks.
func wordRemedy(webhook sursa.Webhook, remedy recovery.Remedy) string {
	id := string(webhook.ID)
	replay := func(which recovery.Replay) string {
		return "`" + command.Replay(which, command.TargetOf(webhook)) + "`"
	}
	switch remedy := remedy.(type) {
	case recovery.Recover:
		if remedy.IsLater {
			return "Run " + quoted("recover", id) + " again later."
		}
		if remedy.First == "" {
			return "Run " + quoted("recover", id) + "."
		}
		return fmt.Sprintf("%s, then run %s.", remedy.First, quoted("recover", id))
	case recovery.TestAgain:
		return fmt.Sprintf("%s, and try again. It must answer 2xx within 10 seconds.", remedy.First)
	case recovery.Recreate:
		return "If it was deleted, create it again with terraform apply. Then run " + replay(recovery.Replay{Webhook: "NEW_ID"}) + ", with the new secret."
	case recovery.Replace:
		return "Fix the receiver, and replace the webhook with terraform apply -replace. Then run " + replay(remedy.Then) + ", with the new secret."
	case recovery.Bypass:
		return "To get the waiting events to the receiver without Sursa's queue, run " + replay(remedy.Replay) + "."
	case recovery.SendFromFeed:
		return "To send it from the feed, run " + replay(remedy.Replay) + "."
	case recovery.TryOutsideQueue:
		return fmt.Sprintf("Once that is fixed, try it with %s, which holds up nothing. When that works, %s clears it.",
			replay(remedy.Replay), quoted("recover", id, "-event", string(remedy.Event)))
	case recovery.GiveUp:
		if remedy.IsQueued {
			return fmt.Sprintf("If it cannot be fixed, wait until Sursa gives up on it, and then add -ignore %s to status and recover each time.", remedy.Event)
		}
		return fmt.Sprintf("To give it up instead, add -ignore %s to status and recover each time.", remedy.Event)
	}
	panic(fmt.Sprintf("the remedy %T has no wording", remedy))
}

func quoted(words ...string) string { return "`" + command.Line(words...) + "`" }

func count(number int, noun string) string {
	return fmt.Sprint(number, " ", english.PluralWord(number, noun, ""))
}

// The library's commands are called command throughout this package, which hides the package of that name.
const program = command.Program

var (
	commandLine = command.Line
	shownURL    = command.Shown
)
