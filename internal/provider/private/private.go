// Package private keeps typed values in the part of a resource's state that users do not see.
package private

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
)

// State is a resource's private state.
type State interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// Key names a value of type T in private state.
type Key[T comparable] string

// Get returns the value, or the zero value if there is none.
func (key Key[T]) Get(ctx context.Context, state State, diags *diag.Diagnostics) T {
	var value T
	stored, getDiags := state.GetKey(ctx, string(key))
	diags.Append(getDiags...)
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &value); err != nil {
			diags.AddError("Could not read private state "+string(key), diagnostic.Sentence(err.Error()))
		}
	}
	return value
}

// Set stores the value. The zero value removes it.
func (key Key[T]) Set(ctx context.Context, state State, value T, diags *diag.Diagnostics) {
	var stored []byte
	if value != *new(T) {
		stored, _ = json.Marshal(value) // only plain data is kept here
	}
	diags.Append(state.SetKey(ctx, string(key), stored)...)
}
