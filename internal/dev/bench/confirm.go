package main

import (
	"fmt"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/dev/driver"
)

// A confirmation posts five events and two forged ones, and Terraform works on ten resources at a time.
const (
	postsPerConfirmation = 7
	parallelism          = 10
)

func confirmScenarios() []scenario {
	return []scenario{
		confirm(1), confirm(100),
		{
			name: "No-op plan, 100 each with a rotation", ours: withRotations(100, "1"),
			beforeAll: apply + quickly, timed: planNothing,
		},
		{
			name: "No-op plan, 100 each with a rotation and a confirmation", ours: withRotations(100, "1") + confirmationsOfRotations(100),
			beforeAll: apply + quickly, timed: planNothing,
		},
		{
			name: "`confirm`", webhooks: 1, timed: "confirm 1001 -to RECEIVER/slow/verifying", expect: "holds this secret",
			roundTrips: (1 + postsPerConfirmation) * latency,
		},
	}
}

// confirm asks receivers that answer as slowly as Sursa does.
func confirm(count int) scenario {
	return scenario{
		name: fmt.Sprintf("Confirm, %d", count), webhooks: count,
		beforeEach: destroy, timed: apply, expect: fmt.Sprintf(" %d added", count),
		roundTrips: time.Duration(postsPerConfirmation*max(1, count/parallelism)) * latency,
		ours: driver.RequiredProviders + fmt.Sprintf(`
resource "sursa_webhook_secret_confirmation" "c" {
  count      = %d
  webhook_id = 1001 + count.index
  secret     = %q
  url        = "RECEIVER/slow/verifying"
}`, count, benchSecret),
	}
}

// confirmationsOfRotations goes with [withRotations], whose receivers are the sandbox's sink.
func confirmationsOfRotations(count int) (config string) {
	for i := range count {
		config += fmt.Sprintf(`
resource "sursa_webhook_secret_confirmation" "c%[1]d" {
  webhook_id = sursa_webhook.w%[1]d.id
  secret     = sursa_webhook_secret_rotation.r%[1]d.secret
}`, i)
	}
	return config
}
