groups:
  - name: sursa
    rules:
      # A run that cannot read a webhook leaves a gap in its series, which last_over_time bridges.
      # A longer range would let one bad run page, if the webhook is then ignored or deleted.
      - alert: SursaWebhookMissesEvents
        expr: max by (webhook_id, description) (last_over_time(sursa_webhook_misses_events[9m])) == 1
        for: 15m
        labels:
          severity: page
        annotations:
          summary: "Webhook {{ $labels.webhook_id }} ({{ $labels.description }}) misses events"
          description: "terraform-provider-sursa status {{ $labels.webhook_id }} says why, and what to do."

      # A queue that moves is healthy, however far behind it is.
      - alert: SursaQueueIsOld
        expr: |
          time() - min by (webhook_id, description) (
            last_over_time(sursa_webhook_oldest_queued_timestamp_seconds[30m])
            and last_over_time(sursa_webhook_queued_events[30m]) > 0
          ) > 2 * 3600
        labels:
          severity: ticket
        annotations:
          summary: "Events of webhook {{ $labels.webhook_id }} ({{ $labels.description }}) have waited for over 2 hours"
          description: "If status calls it healthy, its receiver is too slow for its events."

      - alert: SursaSecretIsOld
        expr: time() - max by (webhook_id, description) (last_over_time(sursa_webhook_secret_issued_timestamp_seconds[30m])) > 100 * 86400
        labels:
          severity: ticket
        annotations:
          summary: "The secret of webhook {{ $labels.webhook_id }} ({{ $labels.description }}) is over 100 days old"
          description: "Check that it has a schedule, and that the nightly apply runs."

      # The alerts above are silent when nothing is measured. This one fires for each host whose job is broken, and for a day after its metrics vanish.
      - alert: SursaStatusIsUnknown
        expr: |
          sursa_status_complete == 0
          or time() - max_over_time(sursa_status_timestamp_seconds[1d]) > 900
          or absent_over_time(sursa_status_complete[10m])
        for: 15m
        labels:
          severity: page
        annotations:
          summary: "The health of Sursa's webhooks is unknown"
          description: "Run terraform-provider-sursa status by hand, and check the job that writes its metrics."
