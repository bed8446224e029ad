groups:
  - name: sursa
    rules:
      - alert: SursaWebhookMissesEvents
        # Without the problem label, the wait does not start again when failing turns into paused.
        expr: max without (problem) (sursa_webhook_problem{problem!="old_secret"}) == 1
        for: 15m
        labels:
          severity: page
        annotations:
          summary: "Webhook {{ $labels.webhook_id }} ({{ $labels.description }}) misses events"
          description: "terraform-provider-sursa status {{ $labels.webhook_id }} says why, and what to do."

      - alert: SursaSecretIsOld
        expr: time() - sursa_webhook_secret_issued_timestamp_seconds > 100 * 86400
        labels:
          severity: ticket
        annotations:
          summary: "The secret of webhook {{ $labels.webhook_id }} ({{ $labels.description }}) is over 100 days old"
          description: "Check that it has a schedule, and that the nightly apply runs."

      # The alerts above are silent when nothing is measured.
      - alert: SursaStatusIsUnknown
        expr: sursa_status_complete == 0 or time() - sursa_status_timestamp_seconds > 900 or absent(sursa_status_timestamp_seconds)
        for: 15m
        labels:
          severity: page
        annotations:
          summary: "The health of Sursa's webhooks is unknown"
          description: "Run terraform-provider-sursa status by hand, and check the job that writes its metrics."
