rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: A run that did no work fires, even before the first scrape
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: _x20 1190x40
      - series: codex_blackbox_runs_total{job="codex-blackbox", host="desk", verdict="no_work"}
        values: _x20 1x40
    alert_rule_test:
      - eval_time: 20m
        alertname: CodexRunDidNoWork
        exp_alerts:
          - exp_labels: { severity: warning, job: codex-blackbox, host: desk, verdict: no_work }
            exp_annotations:
              summary: Codex exited 0 on desk without doing any work.
              runbook: docs/alerts.md#codexrundidnowork
      - { eval_time: 36m, alertname: CodexRunDidNoWork, exp_alerts: [] }

  - name: Other verdicts do not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_runs_total{job="codex-blackbox", host="desk", verdict="no_work"}
        values: 3x60
      - series: codex_blackbox_runs_total{job="codex-blackbox", host="desk", verdict="completed"}
        values: 0+1x60
      - series: codex_blackbox_runs_total{job="codex-blackbox", host="desk", verdict="failed"}
        values: 0+1x60
    alert_rule_test:
      - { eval_time: 30m, alertname: CodexRunDidNoWork, exp_alerts: [] }
