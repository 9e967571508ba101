rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: One turn past 85% fires
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="0.85"}
        values: 0+1x20 20x39
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="+Inf"}
        values: 0+1x20 21x39
    alert_rule_test:
      - { eval_time: 20m, alertname: CodexContextNearlyFull, exp_alerts: [] }
      - eval_time: 22m
        alertname: CodexContextNearlyFull
        exp_alerts:
          - exp_labels: { severity: info, job: codex-blackbox, host: desk, model: gpt-5 }
            exp_annotations:
              summary: A turn on desk filled over 85% of the context window of gpt-5.
              runbook: docs/alerts.md#codexcontextnearlyfull
      - { eval_time: 37m, alertname: CodexContextNearlyFull, exp_alerts: [] }

  - name: A model's very first turn fires
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="0.85"}
        values: _x20 0x40
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="+Inf"}
        values: _x20 1x40
    alert_rule_test:
      - eval_time: 21m
        alertname: CodexContextNearlyFull
        exp_alerts:
          - exp_labels: { severity: info, job: codex-blackbox, host: desk, model: gpt-5 }
            exp_annotations:
              summary: A turn on desk filled over 85% of the context window of gpt-5.
              runbook: docs/alerts.md#codexcontextnearlyfull

  - name: Turns between 70% and 85% do not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="0.7"}
        values: 0x60
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="0.85"}
        values: 0+1x60
      - series: codex_blackbox_context_fill_ratio_bucket{job="codex-blackbox", host="desk", model="gpt-5", le="+Inf"}
        values: 0+1x60
    alert_rule_test:
      - { eval_time: 30m, alertname: CodexContextNearlyFull, exp_alerts: [] }
