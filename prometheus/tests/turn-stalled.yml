rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: A silence that lasts fires, until the turn moves
    interval: 1m
    input_series:
      - series: codex_blackbox_longest_silence_seconds{job="codex-blackbox", host="desk"}
        values: 0 30 90 150 0
    alert_rule_test:
      - { eval_time: 2m, alertname: CodexTurnStalled, exp_alerts: [] }
      - eval_time: 3m
        alertname: CodexTurnStalled
        exp_alerts:
          - exp_labels: { severity: warning, job: codex-blackbox, host: desk }
            exp_annotations:
              summary: A turn on desk has made no progress for two minutes or more.
              runbook: docs/alerts.md#codexturnstalled
      - { eval_time: 4m, alertname: CodexTurnStalled, exp_alerts: [] }

  - name: A model that thinks for a minute and a half does not
    interval: 1m
    input_series:
      - series: codex_blackbox_longest_silence_seconds{job="codex-blackbox", host="desk"}
        values: 30 90 5 65 0
    alert_rule_test:
      - { eval_time: 1m, alertname: CodexTurnStalled, exp_alerts: [] }
      - { eval_time: 2m, alertname: CodexTurnStalled, exp_alerts: [] }
      - { eval_time: 3m, alertname: CodexTurnStalled, exp_alerts: [] }
      - { eval_time: 4m, alertname: CodexTurnStalled, exp_alerts: [] }
