// Package diagnostic turns errors into diagnostics that say what to do next.
package diagnostic

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"github.com/sursa/terraform-provider-sursa/internal/inventory"
	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
	"github.com/sursa/terraform-provider-sursa/internal/sursa/transport"
)

// Failure turns an error from the inventory into a diagnostic that says what to do next.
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
	if !sursa.IsNotFound(err) && !errors.Is(err, inventory.ErrNotFoundForKey) {
		return Failure(summary, err)
	}
	return diag.NewAttributeErrorDiagnostic(path.Root(name), summary,
		Sentence(err.Error())+"\n\nCheck "+name+", and that the API key belongs to the right organisation.")
}

const ifReallyDeleted = "If the webhook really is deleted, remove it and its rotation from state with terraform state rm."

func adviceFor(err error) string {
	_, isMisfit := errors.AsType[*sursa.ShapeError](err)
	switch {
	case isMisfit:
		return `If the endpoint is right, please report this. The guide "Documented and assumed API" explains the assumption.`
	case errors.Is(err, inventory.ErrOtherOwner), errors.Is(err, inventory.ErrOtherWebhook):
		return "Most likely the API key or the endpoint belongs to another organisation, or to a restarted sandbox, so nothing was changed. " +
			"Check api_key and endpoint, or SURSA_API_KEY and SURSA_ENDPOINT. " + ifReallyDeleted
	case errors.Is(err, inventory.ErrNoOwner):
		return "The API key or the endpoint may belong to another organisation, so nothing was changed. " +
			"To record the organisation, run terraform apply -refresh-only once with the right key. " + ifReallyDeleted
	case errors.Is(err, inventory.ErrDeleted):
		return "It was deleted since the plan. Plan and apply again."
	}
	if bad, isBad := errors.AsType[*recovery.BadAnswer](err); isBad {
		return strings.Join(recovery.Advice{Remedies: bad.Remedies}.Sentences(Remedy), " ")
	}
	if reply, isReply := errors.AsType[*sursa.APIError](err); isReply {
		return adviceForReply(reply)
	}
	return ""
}

func adviceForReply(reply *sursa.APIError) string {
	switch {
	case reply.Status == http.StatusUnauthorized:
		return "Check api_key or SURSA_API_KEY, and that the key belongs to this endpoint."
	case reply.Status == http.StatusForbidden:
		return "The API key needs the admin role and the webhooks:manage scope."
	case reply.Status == http.StatusUnprocessableEntity && reply.Field == "url":
		return "Sursa must be able to resolve the host. If this same apply made the host or its DNS record, wait a little and apply again."
	case transport.IsTransient(reply.Status):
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
