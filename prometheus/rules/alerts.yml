# Thresholds follow the recorder's defaults. Each runbook is a section of the docs that ship beside this folder.
groups:
  - name: codex-blackbox-alerts
    rules:
      - alert: CodexTurnStalled
        expr: codex_blackbox_longest_silence_seconds > 60
        for: 1m
        labels:
          severity: warning
        annotations:
          summary: A turn on {{ $labels.host }} has made no progress for two minutes or more.
          runbook: docs/alerts.md#codexturnstalled

      - alert: CodexRequestsFailing
        expr: |
          recorder:codex_blackbox_failed_requests:ratio15m > 0.25
          and recorder:codex_blackbox_failed_requests:increase15m >= 3
        labels:
          severity: warning
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests on {{ $labels.host }} failed in the last 15 minutes."
          runbook: docs/alerts.md#codexrequestsfailing

      # Half a turn, as increase() gives fractions.
      - alert: CodexContextNearlyFull
        expr: |
          series:codex_blackbox_context_fill_ratio_bucket:increase15m{le="+Inf"}
          - ignoring (le) series:codex_blackbox_context_fill_ratio_bucket:increase15m{le="0.85"}
          > 0.5
        labels:
          severity: info
        annotations:
          summary: A turn on {{ $labels.host }} filled over 85% of the context window of {{ $labels.model }}.
          runbook: docs/alerts.md#codexcontextnearlyfull

      - alert: CodexQuotaNearlyGone
        expr: codex_blackbox_quota_used_ratio >= 0.9
        labels:
          severity: warning
        annotations:
          summary: The {{ $labels.window }} quota window on {{ $labels.host }} is {{ $value | humanizePercentage }} used.
          runbook: docs/alerts.md#codexquotanearlygone

      - alert: CodexModelFallback
        expr: series:codex_blackbox_model_fallback:increase15m > 0
        labels:
          severity: warning
        annotations:
          summary: "{{ $labels.served }} answered in place of {{ $labels.requested }} on {{ $labels.host }}."
          runbook: docs/alerts.md#codexmodelfallback

      - alert: CodexRunDidNoWork
        expr: series:codex_blackbox_runs:increase15m{verdict="no_work"} > 0
        labels:
          severity: warning
        annotations:
          summary: Codex exited 0 on {{ $labels.host }} without doing any work.
          runbook: docs/alerts.md#codexrundidnowork

      - alert: BlackboxRecordsDropped
        expr: series:codex_blackbox_records_dropped:increase15m > 0
        labels:
          severity: warning
        annotations:
          summary: The recorder on {{ $labels.host }} is losing records ({{ $labels.reason }}).
          runbook: docs/alerts.md#blackboxrecordsdropped

      - alert: BlackboxRecorderDown
        expr: up{job="codex-blackbox"} == 0
        for: 2m
        labels:
          severity: critical
        annotations:
          summary: Prometheus cannot reach the recorder on {{ $labels.host }}.
          runbook: docs/alerts.md#blackboxrecorderdown
