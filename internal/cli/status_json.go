package cli

import (
	"strings"
	"time"

	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

type statusJSON struct {
	Healthy  bool          `json:"healthy"`
	Webhooks []webhookJSON `json:"webhooks"`
}

type webhookJSON struct {
	ID              sursa.ID          `json:"id"`
	Host            string            `json:"host"`
	Description     string            `json:"description"`
	Healthy         bool              `json:"healthy"`
	Problem         *recovery.Problem `json:"problem"`
	Status          sursa.Status      `json:"status"`
	Queued          int               `json:"queued"`
	Exhausted       int               `json:"exhausted"`
	BlockingEventID *sursa.ID         `json:"blocking_event_id"`
	OldestQueuedAt  *time.Time        `json:"oldest_queued_at"`
	FailingSince    *time.Time        `json:"failing_since"`
	LastStatusCode  *int64            `json:"last_status_code"`
	LastError       *string           `json:"last_error"`
	LastSuccessAt   *time.Time        `json:"last_success_at"`
	SecretIssuedAt  *time.Time        `json:"secret_issued_at"`
	OverlapEnd      *time.Time        `json:"previous_secret_expires_at"`
	Truncated       bool              `json:"truncated"`
	Advice          string            `json:"advice,omitempty"`
	Notes           []string          `json:"notes,omitempty"`
}

func newStatusJSON(report recovery.Report) statusJSON {
	status := statusJSON{Healthy: report.Healthy(), Webhooks: []webhookJSON{}}
	for _, h := range report.Rows {
		status.Webhooks = append(status.Webhooks, webhookJSON{
			ID: h.Webhook.ID, Host: sursa.Host(h.Webhook.URL), Description: h.Description, Status: h.Webhook.Status,
			Healthy: h.Healthy(), Problem: orNull(h.Problem), Queued: h.Queued, Exhausted: h.Exhausted, Truncated: h.Truncated(),
			BlockingEventID: orNull(h.BlockingEventID), OldestQueuedAt: timeOrNull(h.OldestQueuedAt),
			FailingSince: timeOrNull(h.FailingSince), LastSuccessAt: timeOrNull(h.LastSuccessAt), SecretIssuedAt: timeOrNull(h.Webhook.SecretIssuedAt()),
			LastStatusCode: h.LastAttempt.StatusCode, LastError: h.LastAttempt.Error, Advice: strings.Join(h.Advice().Sentences(wordRemedy), " "), Notes: notesOn(h),
			OverlapEnd: timeOrNull(h.Webhook.PreviousExpiresAt.Value),
		})
	}
	return status
}
