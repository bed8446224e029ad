// Package unchanged answers Terraform's calls about a resource that has not changed.
//
// In a large plan nearly all calls are of that kind, and the framework spends far more on converting
// and walking their values than the resources spend on their logic. So the same logic is first run
// here, on plainly decoded values. Unless it finds nothing to change, the framework gets the call.
package unchanged

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Resource can tell that a call would leave it as it is. The diagnostics count only then.
type Resource interface {
	resource.ResourceWithConfigure
	resource.ResourceWithIdentity // whose attributes have the same names in state
	// RefreshChangesNothing must send no request that Read would have to repeat.
	RefreshChangesNothing(ctx context.Context, saved Saved, diags *diag.Diagnostics) bool
	// PlanChangesNothing is asked only if every argument is as it was saved.
	PlanChangesNothing(ctx context.Context, saved Saved, diags *diag.Diagnostics) bool
}

// Saved is a resource's state.
type Saved struct {
	Private *Private
	schema  schema.Schema
	values  map[string]tftypes.Value
}

// Get fills in a model whose tagged fields are all attribute values.
func (s Saved) Get(ctx context.Context, model any, diags *diag.Diagnostics) {
	if err := s.fill(ctx, reflect.ValueOf(model).Elem()); err != nil {
		diags.AddError("Could not read state", err.Error())
	}
}

func (s Saved) fill(ctx context.Context, model reflect.Value) error {
	var errs []error
	for field, value := range model.Fields() {
		if field.Anonymous {
			errs = append(errs, s.fill(ctx, value))
			continue
		}
		name := field.Tag.Get("tfsdk")
		converted, err := s.schema.Attributes[name].GetType().ValueFromTerraform(ctx, s.values[name])
		if err == nil {
			value.Set(reflect.ValueOf(converted))
		}
		errs = append(errs, err)
	}
	return errors.Join(errs...)
}

// Private is private state that is never written. It only notes whether it would have been.
type Private struct {
	values      map[string][]byte
	wouldDiffer bool
}

func decodePrivate(encoded []byte) (*Private, error) {
	private := &Private{}
	if len(encoded) == 0 {
		return private, nil
	}
	return private, json.Unmarshal(encoded, &private.values)
}

// GetKey returns a value.
func (p *Private) GetKey(_ context.Context, key string) ([]byte, diag.Diagnostics) {
	return p.values[key], nil
}

// SetKey compares a value.
func (p *Private) SetKey(_ context.Context, key string, value []byte) diag.Diagnostics {
	p.wouldDiffer = p.wouldDiffer || !bytes.Equal(p.values[key], value)
	return nil
}
