rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: A window fires from 90% until it resets, and a window at 89% does not
    interval: 1m
    input_series:
      - series: codex_blackbox_quota_used_ratio{job="codex-blackbox", host="desk", limit="codex", window="5h"}
        values: 0.5 0.9 0
      - series: codex_blackbox_quota_used_ratio{job="codex-blackbox", host="desk", limit="codex", window="7d"}
        values: 0.89x2
    alert_rule_test:
      - { eval_time: 0m, alertname: CodexQuotaNearlyGone, exp_alerts: [] }
      - eval_time: 1m
        alertname: CodexQuotaNearlyGone
        exp_alerts:
          - exp_labels: { severity: warning, job: codex-blackbox, host: desk, limit: codex, window: 5h }
            exp_annotations:
              summary: The 5h quota window on desk is 90% used.
              runbook: docs/alerts.md#codexquotanearlygone
      - { eval_time: 2m, alertname: CodexQuotaNearlyGone, exp_alerts: [] }
