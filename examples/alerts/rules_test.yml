rule_files: [rules.yml]

tests:
  - name: a short failure is silent, and a long one pages once although two hosts see it
    interval: 1m
    input_series:
      - series: sursa_webhook_misses_events{webhook_id="1001", description="search", instance="a"}
        values: 1x30
      - series: sursa_webhook_misses_events{webhook_id="1001", description="search", instance="b"}
        values: 1x30
      - series: sursa_webhook_misses_events{webhook_id="1002", description="audit", instance="a"}
        values: 1x9 0x4 1x9 0x9
      - series: sursa_webhook_misses_events{webhook_id="1003", description="ignored since", instance="a"}
        values: 1x4 stale
    alert_rule_test:
      - eval_time: 10m
        alertname: SursaWebhookMissesEvents
      - eval_time: 20m
        alertname: SursaWebhookMissesEvents
        exp_alerts: &misses
          - exp_labels: { webhook_id: "1001", description: search, severity: page }
            exp_annotations:
              summary: Webhook 1001 (search) misses events
              description: terraform-provider-sursa status 1001 says why, and what to do.

  - name: when every other run fails, the wait does not start again, and the page stays until the webhook is healthy
    interval: 1m
    input_series:
      - series: sursa_webhook_misses_events{webhook_id="1001", description="search"}
        values: 1x4 stale _x4 1x4 stale _x4 1x4 stale _x4 0x4
    alert_rule_test:
      - eval_time: 16m
        alertname: SursaWebhookMissesEvents
        exp_alerts: *misses
      - eval_time: 28m
        alertname: SursaWebhookMissesEvents
        exp_alerts: *misses
      - eval_time: 31m
        alertname: SursaWebhookMissesEvents

  - name: a queue that is hours old gets a ticket, until it is empty
    interval: 1m
    input_series:
      - series: sursa_webhook_oldest_queued_timestamp_seconds{webhook_id="1001", description="search"}
        values: 0x130 stale
      - series: sursa_webhook_queued_events{webhook_id="1001", description="search"}
        values: 900x130 0x10
    alert_rule_test:
      - eval_time: 110m
        alertname: SursaQueueIsOld
      - eval_time: 125m
        alertname: SursaQueueIsOld
        exp_alerts:
          - exp_labels: { webhook_id: "1001", description: search, severity: ticket }
            exp_annotations:
              summary: Events of webhook 1001 (search) have waited for over 2 hours
              description: If status calls it healthy, its receiver is too slow for its events.
      - eval_time: 133m
        alertname: SursaQueueIsOld

  - name: a job whose metrics vanish on one of two hosts pages
    interval: 1m
    input_series:
      - series: sursa_status_timestamp_seconds{instance="a"}
        values: 0+60x60
      - series: sursa_status_complete{instance="a"}
        values: 1x60
      - series: sursa_status_timestamp_seconds{instance="b"}
        values: 0+60x10 stale
      - series: sursa_status_complete{instance="b"}
        values: 1x10 stale
    alert_rule_test:
      - eval_time: 45m
        alertname: SursaStatusIsUnknown
        exp_alerts:
          - exp_labels: { instance: b, severity: page }
            exp_annotations:
              summary: The health of Sursa's webhooks is unknown
              description: Run terraform-provider-sursa status by hand, and check the job that writes its metrics.

  - name: only the old secret gets a ticket
    interval: 1m
    input_series:
      - series: sursa_webhook_secret_issued_timestamp_seconds{webhook_id="1001", description="search"}
        values: -8700000x5
      - series: sursa_webhook_secret_issued_timestamp_seconds{webhook_id="1002", description="audit"}
        values: -8600000x5
    alert_rule_test:
      - eval_time: 1m
        alertname: SursaSecretIsOld
        exp_alerts:
          - exp_labels: { webhook_id: "1001", description: search, severity: ticket }
            exp_annotations:
              summary: The secret of webhook 1001 (search) is over 100 days old
              description: Check that it has a schedule, and that the nightly apply runs.

  - name: a job that stops after an hour pages
    interval: 1m
    input_series:
      - series: sursa_status_timestamp_seconds
        values: 0+60x60 3600x60
      - series: sursa_status_complete
        values: 1x120
    alert_rule_test:
      - eval_time: 70m
        alertname: SursaStatusIsUnknown
      - eval_time: 95m
        alertname: SursaStatusIsUnknown
        exp_alerts: &unknown
          - exp_labels: { severity: page }
            exp_annotations:
              summary: The health of Sursa's webhooks is unknown
              description: Run terraform-provider-sursa status by hand, and check the job that writes its metrics.

  - name: a job that cannot read Sursa pages
    interval: 1m
    input_series:
      - series: sursa_status_timestamp_seconds
        values: 0+60x30
      - series: sursa_status_complete
        values: 0x30
    alert_rule_test:
      - eval_time: 20m
        alertname: SursaStatusIsUnknown
        exp_alerts: *unknown

  - name: a job that never ran pages
    interval: 1m
    alert_rule_test:
      - eval_time: 20m
        alertname: SursaStatusIsUnknown
        exp_alerts: *unknown
