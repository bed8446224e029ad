package recovery

import (
	"net/http"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Remedy is something for the user to do. Each front says how, in its own terms.
type Remedy interface{ isRemedy() }

// The remedies.
type (
	// Recover is to run a recovery, once something is fixed or Sursa has had time.
	Recover struct {
		First   Fix
		IsLater bool
	}
	// TestAgain is to send another test event.
	TestAgain struct{ First Fix }
	// Recreate is to register a webhook that is gone, and send what it has missed.
	Recreate struct{}
	// Replace is to replace a disabled webhook, and send what it has missed.
	Replace struct{ Then Replay }
	// Bypass is to send the events that wait, without Sursa's queue.
	Bypass struct{ Replay Replay }
	// SendFromFeed is to send an event that Sursa cannot redeliver.
	SendFromFeed struct{ Replay Replay }
	// TryOutsideQueue is to see that the receiver accepts an event, and only then have it redelivered.
	TryOutsideQueue struct {
		Event  sursa.ID
		Replay Replay
	}
	// GiveUp is to ignore an event from now on.
	GiveUp struct {
		Event    sursa.ID
		IsQueued bool // so it holds up the queue until Sursa gives up too
	}
)

func (Recover) isRemedy()         {}
func (TestAgain) isRemedy()       {}
func (Recreate) isRemedy()        {}
func (Replace) isRemedy()         {}
func (Bypass) isRemedy()          {}
func (SendFromFeed) isRemedy()    {}
func (TryOutsideQueue) isRemedy() {}
func (GiveUp) isRemedy()          {}

// Replay selects events to send from the feed.
type Replay struct {
	Events     []sursa.ID // if any, just these
	Webhook    sursa.ID   // gives the types and the payload, and leaves out what it has delivered
	Since      time.Time  // zero for as far back as the feed goes
	Types      []string
	IsThin     bool
	Skip       []sursa.ID
	KeepsGoing bool // past an event that is refused
}

// Fix is what to do at the receiver, as the start of a sentence. It is empty if there is nothing.
type Fix string

// The fixes.
const (
	FixReceiver         Fix = "Fix the receiver"
	FixSecret           Fix = "The receiver may hold another secret. Give it the webhook's current one"
	FixReceiverOrSecret Fix = "A 400 may mean that the receiver holds another secret. Give it the webhook's current one, or else fix it"
	FixSizeLimit        Fix = "Have the receiver, and any proxy before it, take a larger body"
	AcceptEvent         Fix = "To release them, have the receiver answer 2xx to it"
)

func fixFor(answer sursa.Outcome) Fix {
	switch answer.Code() {
	case http.StatusUnauthorized, http.StatusForbidden:
		return FixSecret
	case http.StatusRequestEntityTooLarge:
		return FixSizeLimit
	case http.StatusBadRequest: // as Sursa's own sample receiver answers
		return FixReceiverOrSecret
	}
	return FixReceiver
}
