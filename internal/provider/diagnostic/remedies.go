package diagnostic

import (
	"fmt"

	"github.com/sursa/terraform-provider-sursa/internal/command"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Remedy says what to do in Terraform's terms. Only replaying needs a command, and that leaves out the URL, which is sensitive here.
func Remedy(_ sursa.Webhook, remedy recovery.Remedy) string {
	replay := func(which recovery.Replay) string { return "`" + command.Replay(which, command.SomeURL) + "`" }
	switch remedy := remedy.(type) {
	case recovery.Recover:
		if remedy.First == "" {
			return "Invoke the sursa_webhook_recover action later."
		}
		return fmt.Sprintf("%s, then invoke the sursa_webhook_recover action.", remedy.First)
	case recovery.TestAgain:
		return fmt.Sprintf("%s, and try again. It must answer 2xx within 10 seconds.", remedy.First)
	case recovery.Recreate:
		return "If it was deleted, apply to create it again. The plan says how to send what it has missed."
	case recovery.Replace:
		return "Fix the receiver, and replace the webhook with terraform apply -replace. Then run " + replay(remedy.Then) + ", with the new secret."
	case recovery.Bypass:
		return "To get the waiting events to the receiver without Sursa's queue, run " + replay(remedy.Replay) + "."
	case recovery.SendFromFeed:
		return "To send it from the feed, run " + replay(remedy.Replay) + "."
	case recovery.TryOutsideQueue:
		return "Once that is fixed, try it with " + replay(remedy.Replay) + ", which holds up nothing. When that works, the sursa_webhook_redeliver action clears it."
	case recovery.GiveUp:
		if remedy.IsQueued {
			return fmt.Sprintf("If it cannot be fixed, wait until Sursa gives up on it, and then add %q to ignore_event_ids.", remedy.Event)
		}
		return fmt.Sprintf("To give it up instead, add %q to ignore_event_ids.", remedy.Event)
	}
	panic(fmt.Sprintf("the remedy %T has no wording", remedy))
}
