rule_files: [../rules/recording.yml, ../rules/alerts.yml]
group_eval_order: [codex-blackbox-recording, codex-blackbox-alerts]

# One sample a minute.
tests:
  - name: A first burst of failures fires, and a busy healthy host does not hide it
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="failed"}
        values: _x20 2x40
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="incomplete"}
        values: _x20 1x40
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="completed"}
        values: _x20 1x40
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="laptop"}
        values: -9000x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="laptop", purpose="user", status="completed"}
        values: 0+50x60
    alert_rule_test:
      - { eval_time: 19m, alertname: CodexRequestsFailing, exp_alerts: [] }
      - eval_time: 21m
        alertname: CodexRequestsFailing
        exp_alerts:
          - exp_labels: { severity: warning, job: codex-blackbox, host: desk }
            exp_annotations:
              summary: 75% of requests on desk failed in the last 15 minutes.
              runbook: docs/alerts.md#codexrequestsfailing
      - { eval_time: 36m, alertname: CodexRequestsFailing, exp_alerts: [] }

  - name: A small share of failures does not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="failed"}
        values: 0+1x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="completed"}
        values: 0+9x60
    alert_rule_test:
      - { eval_time: 30m, alertname: CodexRequestsFailing, exp_alerts: [] }

  - name: Two failures alone do not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="failed"}
        values: 0x20 2x40
    alert_rule_test:
      - { eval_time: 25m, alertname: CodexRequestsFailing, exp_alerts: [] }

  - name: Failed prewarms, cancellations and guard blocks do not
    interval: 1m
    input_series:
      - series: codex_blackbox_start_time_seconds{job="codex-blackbox", host="desk"}
        values: -9000x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="prewarm", status="failed"}
        values: 0+1x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="cancelled"}
        values: 0+1x60
      - series: codex_blackbox_requests_total{job="codex-blackbox", host="desk", purpose="user", status="blocked"}
        values: 0+1x60
    alert_rule_test:
      - { eval_time: 30m, alertname: CodexRequestsFailing, exp_alerts: [] }
