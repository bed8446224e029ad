// Package diagnostic turns errors into diagnostics that say what to do next.
package diagnostic

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// Failure turns an error from the client into a diagnostic that says what to do next.
// If Sursa blames one of the given attributes, the diagnostic points at it.
func Failure(summary string, err error, attributes ...string) diag.Diagnostic {
	detail := Sentence(err.Error())
	if advice := adviceFor(err); advice != "" {
		detail += "\n\n" + advice
	}
	if reply, ok := errors.AsType[*sursa.APIError](err); ok && slices.Contains(attributes, reply.Field) {
		return diag.NewAttributeErrorDiagnostic(path.Root(reply.Field), summary, detail)
	}
	return diag.NewErrorDiagnostic(summary, detail)
}

// LookupFailure is [Failure] for a call about something that the user named in an argument.
func LookupFailure(summary string, err error, name string) diag.Diagnostic {
	if !sursa.IsNotFound(err) && !errors.Is(err, sursa.ErrGone) {
		return Failure(summary, err)
	}
	return diag.NewAttributeErrorDiagnostic(path.Root(name), summary,
		Sentence(err.Error())+"\n\nCheck "+name+", and that the API key belongs to the right organisation.")
}

func adviceFor(err error) string {
	if _, ok := errors.AsType[*sursa.ShapeError](err); ok {
		return `If the endpoint is right, please report this. The guide "Documented and assumed API" explains the assumption.`
	}
	reply, ok := errors.AsType[*sursa.APIError](err)
	switch {
	case !ok:
		return ""
	case reply.Status == http.StatusUnauthorized:
		return "Check api_key or SURSA_API_KEY, and that the key belongs to this endpoint."
	case reply.Status == http.StatusForbidden:
		return "The API key needs the admin role and the webhooks:manage scope."
	case reply.IsTransient():
		return "This is usually temporary. Try again later."
	}
	return ""
}

// Sentence gives the text of an error a capital and a full stop.
func Sentence(text string) string {
	if text != "" && text[0] >= 'a' && text[0] <= 'z' {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	return strings.TrimSuffix(text, ".") + "."
}
