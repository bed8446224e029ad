package main

import (
	"fmt"
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/sandbox"
)

func rateLimitedScenarios() []scenario {
	plan := noOpPlan(300, 0)
	plan.name += ", at 10 requests a second"
	plan.sandbox.RateLimit = 10
	plan.peer = strings.Replace(plan.peer, "update_method ", "rate_limit = 9.5\nupdate_method ", 1) // at 10, it meets a 429 now and then, and fails
	plan.beforeAll = apply + " -parallelism=2"
	all := []scenario{plan}

	for _, webhooks := range []int{200, 1000} {
		for _, hasRetryAfter := range []bool{true, false} {
			s := status(webhooks, 5)
			s.name = fmt.Sprintf("`status`, %d at 5 requests a second", webhooks)
			if !hasRetryAfter {
				s.name += ", without `Retry-After`"
			}
			s.sandbox = sandbox.Options{RateLimit: 5, Variations: sandbox.Variations{NoRetryAfter: !hasRetryAfter}}
			s.isLong = true
			s.roundTrips = time.Duration(webhooks+webhooks/200) * time.Second / 5
			all = append(all, s)
		}
	}
	return all
}
