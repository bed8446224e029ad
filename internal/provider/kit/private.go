package kit

import (
	"context"
	"encoding/json"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// PrivateState is the part of a resource's state that users do not see.
type PrivateState interface {
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
}

// PrivateKey names a value of type T in private state.
type PrivateKey[T comparable] string

// Get returns the value, or the zero value if there is none.
func (key PrivateKey[T]) Get(ctx context.Context, private PrivateState, diags *diag.Diagnostics) T {
	var value T
	stored, getDiags := private.GetKey(ctx, string(key))
	diags.Append(getDiags...)
	if len(stored) > 0 {
		if err := json.Unmarshal(stored, &value); err != nil {
			diags.AddError("Could not read private state "+string(key), Sentence(err.Error()))
		}
	}
	return value
}

// Set stores the value. The zero value removes it.
func (key PrivateKey[T]) Set(ctx context.Context, private PrivateState, value T, diags *diag.Diagnostics) {
	var stored []byte
	if value != *new(T) {
		stored, _ = json.Marshal(value) // only plain data is kept here
	}
	diags.Append(private.SetKey(ctx, string(key), stored)...)
}
