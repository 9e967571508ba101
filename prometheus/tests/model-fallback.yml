rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: The first fallback fires for 15 minutes, though its series begins at 1
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_model_fallback_total{job="codex-blackbox", host="desk", requested="gpt-5", served="gpt-5-mini"}
        values: _x20 1x40
    alert_rule_test:
      - { eval_time: 19m, alertname: CodexModelFallback, exp_alerts: [] }
      - eval_time: 20m
        alertname: CodexModelFallback
        exp_alerts:
          - exp_labels:
              { severity: warning, job: codex-blackbox, host: desk, requested: gpt-5, served: gpt-5-mini }
            exp_annotations:
              summary: gpt-5-mini answered in place of gpt-5 on desk.
              runbook: docs/alerts.md#codexmodelfallback
      - eval_time: 34m
        alertname: CodexModelFallback
        exp_alerts:
          - exp_labels:
              { severity: warning, job: codex-blackbox, host: desk, requested: gpt-5, served: gpt-5-mini }
            exp_annotations:
              summary: gpt-5-mini answered in place of gpt-5 on desk.
              runbook: docs/alerts.md#codexmodelfallback
      - { eval_time: 36m, alertname: CodexModelFallback, exp_alerts: [] }

  - name: A fallback after a restart fires, though the counter reads the same
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x19 1190x40
      - series: codex_blackbox_model_fallback_total{job="codex-blackbox", host="desk", requested="gpt-5", served="gpt-5-mini"}
        values: 1x19 stale 1x39
    alert_rule_test:
      - { eval_time: 19m, alertname: CodexModelFallback, exp_alerts: [] }
      - eval_time: 22m
        alertname: CodexModelFallback
        exp_alerts:
          - exp_labels:
              { severity: warning, job: codex-blackbox, host: desk, requested: gpt-5, served: gpt-5-mini }
            exp_annotations:
              summary: gpt-5-mini answered in place of gpt-5 on desk.
              runbook: docs/alerts.md#codexmodelfallback

  - name: An old fallback does not fire when scrapes resume after a sleep
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x5 _x30 -9000x20
      - series: codex_blackbox_model_fallback_total{job="codex-blackbox", host="desk", requested="gpt-5", served="gpt-5-mini"}
        values: 1x5 _x30 1x20
    alert_rule_test:
      - { eval_time: 37m, alertname: CodexModelFallback, exp_alerts: [] }
      - { eval_time: 50m, alertname: CodexModelFallback, exp_alerts: [] }
      - { eval_time: 53m, alertname: CodexModelFallback, exp_alerts: [] }

  - name: An old fallback does not fire when Prometheus restarts with the recorder
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x19 1190x40
      - series: codex_blackbox_model_fallback_total{job="codex-blackbox", host="desk", requested="gpt-5", served="gpt-5-mini"}
        values: 1x19
    alert_rule_test:
      - { eval_time: 21m, alertname: CodexModelFallback, exp_alerts: [] }
