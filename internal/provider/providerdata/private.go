package providerdata

import (
	"context"
	"encoding/json"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
)

// SavedWebhook says whose webhook a resource refers to, and when it was last written.
const SavedWebhook PrivateKey[inventory.SavedWebhook] = "claim"

// PrivateState is the part of a resource's state that users do not see.
// A refresh must write only what has really changed: Terraform reports any change here as drift.
type PrivateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// PrivateKey names a value of type T in private state.
type PrivateKey[T any] string

// Get returns the value, or the zero value if there is none.
func (key PrivateKey[T]) Get(ctx context.Context, state PrivateState, diags *diag.Diagnostics) T {
	var value T
	stored, getDiags := state.GetKey(ctx, string(key))
	diags.Append(getDiags...)
	if len(stored) == 0 {
		return value
	}
	if err := json.Unmarshal(stored, &value); err != nil {
		diags.AddError("Could not read private state "+string(key), diagnostic.Sentence(err.Error()))
	}
	return value
}

// Set stores the value. The zero value removes it.
func (key PrivateKey[T]) Set(ctx context.Context, state PrivateState, value T, diags *diag.Diagnostics) {
	var stored []byte
	if !reflect.ValueOf(value).IsZero() {
		stored, _ = json.Marshal(value) // only plain data is kept here
	}
	diags.Append(state.SetKey(ctx, string(key), stored)...)
}
