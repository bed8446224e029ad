// Package argument reads and validates the arguments that users write.
package argument

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/sursa/terraform-provider-sursa/internal/provider/diagnostic"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Parser reads one kind of string argument. It validates the argument too, so that
// plan and apply cannot disagree about what is allowed.
type Parser[T any] func(text string) (T, error)

// Read returns an argument's value, or the zero value if it is null, unknown or invalid.
func (parse Parser[T]) Read(name string, value types.String, diags *diag.Diagnostics) T {
	return parse.readAt(path.Root(name), value, diags)
}

// Value is Read for an argument that was validated before.
func (parse Parser[T]) Value(value types.String) T {
	return parse.readAt(path.Root(""), value, &diag.Diagnostics{})
}

func (parse Parser[T]) readAt(at path.Path, value types.String, diags *diag.Diagnostics) T {
	var parsed T
	if value.IsNull() || value.IsUnknown() {
		return parsed
	}
	parsed, err := parse(value.ValueString())
	if err == nil {
		return parsed
	}
	name, _ := at.Steps()[0].(path.PathStepAttributeName)
	var invalid diag.Diagnostic = diag.NewErrorDiagnostic("Invalid "+string(name), diagnostic.Sentence(err.Error()))
	// Terraform prints the line that an error points at, and a misplaced URL may hold a token.
	if !sursa.LooksLikeURL(value.ValueString()) {
		invalid = diag.WithPath(at, invalid)
	}
	diags.Append(invalid)
	return parsed
}

// Validators returns the parser as an attribute's validators.
func (parse Parser[T]) Validators() []validator.String { return []validator.String{parse} }

// ValidateString reports what Read would.
func (parse Parser[T]) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	parse.readAt(req.Path, req.ConfigValue, &resp.Diagnostics)
}

// Confidential returns the parser as the validator of an argument that may hold a credential.
// Its error points at no attribute, because Terraform would print that line.
func (parse Parser[T]) Confidential() validator.String { return confidential{parse} }

type confidential struct{ validator.String }

func (c confidential) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	var checked validator.StringResponse
	c.String.ValidateString(ctx, req, &checked)
	for _, invalid := range checked.Diagnostics {
		resp.Diagnostics.AddError(invalid.Summary(), invalid.Detail())
	}
}

// Description is empty because each attribute describes its own format.
func (Parser[T]) Description(context.Context) string { return "" }

// MarkdownDescription is empty for the same reason.
func (Parser[T]) MarkdownDescription(context.Context) string { return "" }

// OneOf reads a keyword in any letter case, with spaces around it or not.
func OneOf(keywords ...string) Parser[string] {
	return func(text string) (string, error) {
		if keyword := Keyword(text); slices.Contains(keywords, keyword) {
			return keyword, nil
		}
		return "", fmt.Errorf("%q is not one of %s", text, strings.Join(keywords, ", "))
	}
}

// Keyword returns the usual spelling of a keyword.
func Keyword(text string) string { return strings.ToLower(strings.TrimSpace(text)) }

// WholeNumber validates a count. Such arguments are floats, because for an integer the
// framework answers 0.5 with an error that blames the provider.
func WholeNumber(lowest, highest float64) []validator.Float64 {
	return []validator.Float64{wholeNumber{lowest: lowest, highest: highest}}
}

type wholeNumber struct {
	lowest, highest float64
}

func (w wholeNumber) ValidateFloat64(_ context.Context, req validator.Float64Request, resp *validator.Float64Response) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	n := req.ConfigValue.ValueFloat64()
	if n != math.Trunc(n) || n < w.lowest || n > w.highest {
		resp.Diagnostics.AddAttributeError(req.Path, "Invalid "+req.Path.String(), fmt.Sprintf("%v is not a whole number from %v to %v.", n, w.lowest, w.highest))
	}
}

func (w wholeNumber) Description(context.Context) string {
	return fmt.Sprintf("value must be a whole number from %v to %v", w.lowest, w.highest)
}

func (w wholeNumber) MarkdownDescription(ctx context.Context) string { return w.Description(ctx) }

// KnownStrings returns the elements of a collection of strings, less those that are null or unknown.
func KnownStrings(elements []attr.Value) []string {
	known := make([]string, 0, len(elements))
	for _, element := range elements {
		if text, ok := element.(types.String); ok && !text.IsNull() && !text.IsUnknown() {
			known = append(known, text.ValueString())
		}
	}
	return known
}
