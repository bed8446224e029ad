package cli

import (
	"io"
	"time"

	dto "github.com/prometheus/client_model/go"
	"github.com/prometheus/common/expfmt"

	"github.com/sursa/terraform-provider-sursa/internal/recovery"
	"github.com/sursa/terraform-provider-sursa/internal/scrub"
	"github.com/sursa/terraform-provider-sursa/internal/sursa"
)

// webhookGauges have one series per webhook. A webhook without the value has none.
var webhookGauges = []struct {
	name, help string
	value      func(recovery.Health) (value float64, isKnown bool)
}{
	{"healthy", "1 if each event that Sursa queued for the webhook has arrived or is on its way.",
		func(h recovery.Health) (float64, bool) { return oneIf(h.Healthy()), true }},
	{"misses_events", "1 if the webhook has a problem other than an old secret. There is no series while that is unknown.",
		func(h recovery.Health) (float64, bool) {
			return oneIf(!h.Healthy() && h.Problem != recovery.OldSecret), h.Err == nil
		}},
	{"queued_events", "Events that wait or are being retried.",
		func(h recovery.Health) (float64, bool) { return float64(h.Queued), wasRead(h) }},
	{"exhausted_events", "Events that Sursa gave up on within the window.",
		func(h recovery.Health) (float64, bool) { return float64(h.Exhausted), wasRead(h) }},
	{"oldest_queued_timestamp_seconds", "When the oldest waiting event was queued.",
		func(h recovery.Health) (float64, bool) { return unixSeconds(h.OldestQueuedAt) }},
	{"failing_since_timestamp_seconds", "The first failed attempt at an event that has not arrived.",
		func(h recovery.Health) (float64, bool) { return unixSeconds(h.FailingSince) }},
	{"last_success_timestamp_seconds", "The latest successful attempt.",
		func(h recovery.Health) (float64, bool) { return unixSeconds(h.LastSuccessAt) }},
	{"secret_issued_timestamp_seconds", "When the current secret was issued.",
		func(h recovery.Health) (float64, bool) { return unixSeconds(h.Webhook.SecretIssuedAt()) }},
}

func writeMetrics(to io.Writer, report recovery.Report) error {
	complete := newGauge("sursa_status_complete", "1 if every webhook and its log could be read.")
	addSeries(complete, oneIf(report.Err() == nil))
	checkedAt := newGauge("sursa_status_timestamp_seconds", "When status ran.")
	addSeries(checkedAt, float64(report.At.Unix()))
	problems := newGauge("sursa_webhook_problem", "1 for the problem that a webhook has, if any.")
	for _, h := range report.Rows {
		if !h.Healthy() {
			addSeries(problems, 1, append(labelsOf(h), label("problem", string(h.Problem)))...)
		}
	}
	families := []*dto.MetricFamily{complete, checkedAt, problems}
	for _, gauge := range webhookGauges {
		family := newGauge("sursa_webhook_"+gauge.name, gauge.help)
		for _, h := range report.Rows {
			if value, isKnown := gauge.value(h); isKnown {
				addSeries(family, value, labelsOf(h)...)
			}
		}
		families = append(families, family)
	}

	for _, family := range families {
		if len(family.Metric) == 0 {
			continue
		}
		if _, err := expfmt.MetricFamilyToText(to, family); err != nil {
			return err
		}
	}
	return nil
}

func newGauge(name, help string) *dto.MetricFamily {
	return &dto.MetricFamily{Name: &name, Help: &help, Type: dto.MetricType_GAUGE.Enum()}
}

func addSeries(family *dto.MetricFamily, value float64, labels ...*dto.LabelPair) {
	family.Metric = append(family.Metric, &dto.Metric{Label: labels, Gauge: &dto.Gauge{Value: &value}})
}

func labelsOf(h recovery.Health) []*dto.LabelPair {
	return []*dto.LabelPair{label("webhook_id", string(h.Webhook.ID)), label("host", sursa.Host(h.Webhook.URL)), label("description", h.Description)}
}

func label(name, value string) *dto.LabelPair {
	return &dto.LabelPair{Name: &name, Value: new(scrub.Printable(value))}
}

func wasRead(h recovery.Health) bool { return h.Err == nil && h.Problem != recovery.Missing }

func unixSeconds(at time.Time) (float64, bool) { return float64(at.Unix()), !at.IsZero() }

func oneIf(condition bool) float64 {
	if condition {
		return 1
	}
	return 0
}
