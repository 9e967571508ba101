rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: A dropped record fires for 15 minutes
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_records_dropped_total{job="codex-blackbox", host="desk", reason="queue_full"}
        values: 0x19 1x40
    alert_rule_test:
      - { eval_time: 19m, alertname: BlackboxRecordsDropped, exp_alerts: [] }
      - eval_time: 20m
        alertname: BlackboxRecordsDropped
        exp_alerts:
          - exp_labels: { severity: warning, job: codex-blackbox, host: desk, reason: queue_full }
            exp_annotations:
              summary: The recorder on desk is losing records (queue_full).
              runbook: docs/alerts.md#blackboxrecordsdropped
      - { eval_time: 36m, alertname: BlackboxRecordsDropped, exp_alerts: [] }

  - name: A restart, which puts the counter back to 0, does not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x19 1190x40
      - series: codex_blackbox_records_dropped_total{job="codex-blackbox", host="desk", reason="queue_full"}
        values: 7x19 0x40
    alert_rule_test:
      - { eval_time: 21m, alertname: BlackboxRecordsDropped, exp_alerts: [] }
      - { eval_time: 34m, alertname: BlackboxRecordsDropped, exp_alerts: [] }
      - { eval_time: 36m, alertname: BlackboxRecordsDropped, exp_alerts: [] }
