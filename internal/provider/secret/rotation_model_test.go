package secret

import (
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/stretchr/testify/assert"

	"github.com/sursa/terraform-provider-sursa/internal/provider/attribute"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

const day = 24 * time.Hour

var rotatedAt = time.Date(2027, 1, 1, 0, 0, 0, 0, time.UTC)

func triggers(value attr.Value) types.Map {
	return types.MapValueMust(types.StringType, map[string]attr.Value{"n": value})
}

func stored(status string) rotation {
	return rotation{
		Triggers: triggers(types.StringValue("1")), RotateAfter: types.StringValue("10d"),
		outputs: outputs{
			Secret: types.StringValue("new"), PreviousSecret: types.StringValue("old"), Status: types.StringValue(status),
			RotatedAt: attribute.Time(rotatedAt), PreviousExpiresAt: attribute.Time(rotatedAt.Add(day)),
		},
	}
}

func TestDecide(t *testing.T) {
	schedule := func(value types.String) func(*rotation) { return func(r *rotation) { r.RotateAfter = value } }
	for name, c := range map[string]struct {
		status          string
		edit            func(*rotation)
		atPlan, atApply verdict // apply comes 20 days after the rotation
	}{
		"deadline passed since the plan": {statusCurrent, func(*rotation) {}, keep, keep},
		"due":                            {statusDue, func(*rotation) {}, mustRotate, mustRotate},
		"superseded":                     {statusSuperseded, schedule(types.StringNull()), mustRotate, mustRotate},
		"trigger changed":                {statusCurrent, func(r *rotation) { r.Triggers = triggers(types.StringValue("2")) }, mustRotate, mustRotate},
		"trigger unknown":                {statusCurrent, func(r *rotation) { r.Triggers = triggers(types.StringUnknown()) }, mayRotate, mayRotate},
		"schedule respelled":             {statusCurrent, schedule(types.StringValue("240h")), keep, keep},
		"schedule removed when due":      {statusDue, schedule(types.StringNull()), keep, keep},
		"schedule lengthened when due":   {statusDue, schedule(types.StringValue("21d")), mayRotate, keep},
		"new schedule has passed":        {statusCurrent, schedule(types.StringValue("20d")), mayRotate, mustRotate},
	} {
		plan, state := stored(c.status), stored(c.status)
		c.edit(&plan)
		assert.Equal(t, c.atPlan, decide(plan, state, time.Time{}), name)
		assert.Equal(t, c.atApply, decide(plan, state, rotatedAt.Add(20*day)), name)
	}
}

func TestObserve(t *testing.T) {
	at := func(after time.Duration) sursa.Nullable[time.Time] {
		return sursa.Nullable[time.Time]{Value: rotatedAt.Add(after), Present: true, Set: true}
	}
	null := sursa.Nullable[time.Time]{Present: true}
	for name, c := range map[string]struct {
		live             sursa.RotationTimes
		unanswered       bool
		age              time.Duration
		status, previous string
	}{
		"in the overlap":              {sursa.RotationTimes{RotatedAt: at(0), PreviousExpiresAt: at(day)}, false, 0, statusCurrent, "old"},
		"revoked elsewhere":           {sursa.RotationTimes{RotatedAt: at(0), PreviousExpiresAt: null}, false, 0, statusCurrent, ""},
		"rotated elsewhere":           {sursa.RotationTimes{RotatedAt: at(1), PreviousExpiresAt: at(day)}, false, 0, statusSuperseded, ""},
		"unanswered without effect":   {sursa.RotationTimes{RotatedAt: at(0), PreviousExpiresAt: at(day)}, true, 0, statusCurrent, "old"},
		"no fields":                   {sursa.RotationTimes{}, false, day - 1, statusCurrent, "old"},
		"no fields, overlap run out":  {sursa.RotationTimes{}, false, day, statusCurrent, ""},
		"no fields, due":              {sursa.RotationTimes{}, false, 10 * day, statusDue, ""},
		"no fields, reply never came": {sursa.RotationTimes{}, true, 0, statusSuperseded, ""},
	} {
		state := stored(statusCurrent)
		state.observe(c.live, c.unanswered, rotatedAt.Add(c.age))
		assert.Equal(t, []string{c.status, "new", c.previous}, []string{state.Status.ValueString(), state.Secret.ValueString(), state.PreviousSecret.ValueString()}, name)
	}
}
