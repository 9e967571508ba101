rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: Two minutes without an answer fires
    interval: 1m
    input_series:
      - series: up{job="codex-blackbox", host="desk"}
        values: 1 0 0 0 1
    alert_rule_test:
      - { eval_time: 2m, alertname: BlackboxRecorderDown, exp_alerts: [] }
      - eval_time: 3m
        alertname: BlackboxRecorderDown
        exp_alerts:
          - exp_labels: { severity: critical, job: codex-blackbox, host: desk }
            exp_annotations:
              summary: Prometheus cannot reach the recorder on desk.
              runbook: docs/alerts.md#blackboxrecorderdown
      - { eval_time: 4m, alertname: BlackboxRecorderDown, exp_alerts: [] }

  - name: A restart does not, nor does another job's target
    interval: 1m
    input_series:
      - series: up{job="codex-blackbox", host="desk"}
        values: 1 0 1 1 1
      - series: up{job="node", host="desk"}
        values: 0x4
    alert_rule_test:
      - { eval_time: 1m, alertname: BlackboxRecorderDown, exp_alerts: [] }
      - { eval_time: 4m, alertname: BlackboxRecorderDown, exp_alerts: [] }
