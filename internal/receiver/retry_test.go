package receiver_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/sursa/terraform-provider-sursa/internal/receiver"
)

func TestReplayTriesAgainOnlyWhereThatIsSafeAndMayHelp(t *testing.T) {
	sender, err := receiver.NewSender(inMemory(nil, new(int)))
	require.NoError(t, err)
	for name, c := range map[string]struct {
		answer receiver.Answer
		again  bool
	}{
		"a 503":               {receiver.Answer{Status: 503, WasSent: true}, true},
		"a short pause":       {receiver.Answer{Status: 429, WasSent: true, Pause: 5 * time.Minute}, true},
		"a dropped post":      {receiver.Answer{Failure: receiver.Dropped, WasSent: true}, true},
		"a long pause":        {receiver.Answer{Status: 429, WasSent: true, Pause: time.Hour}, false},
		"a post that it has":  {receiver.Answer{Failure: receiver.TimedOut, WasSent: true}, false},
		"a wrong certificate": {receiver.Answer{Failure: receiver.Untrusted}, false},
		"a 400":               {receiver.Answer{Status: 400, WasSent: true}, false},
	} {
		_, again := sender.Briefly()(c.answer)
		assert.Equal(t, c.again, again, name)
	}
}
