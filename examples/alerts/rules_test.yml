rule_files: [rules.yml]

tests:
  - name: a short failure is silent, and a long one pages although its problem changes
    interval: 1m
    input_series:
      - series: sursa_webhook_problem{webhook_id="1001", description="search", problem="failing"}
        values: 1x10 stale
      - series: sursa_webhook_problem{webhook_id="1001", description="search", problem="paused"}
        values: _x10 1x20
      - series: sursa_webhook_problem{webhook_id="1002", description="audit", problem="old_secret"}
        values: 1x30
    alert_rule_test:
      - eval_time: 10m
        alertname: SursaWebhookMissesEvents
      - eval_time: 16m
        alertname: SursaWebhookMissesEvents
        exp_alerts:
          - exp_labels: { webhook_id: "1001", description: search, severity: page }
            exp_annotations:
              summary: Webhook 1001 (search) misses events
              description: terraform-provider-sursa status 1001 says why, and what to do.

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
