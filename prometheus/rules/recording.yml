# What each counter gained in the last 15 minutes. The alerts read these; the dashboards do not.
#
# increase() alone misses the value at which a series first appears, which for a rare event is all of it.
# So each rule takes the first of:
#   1. the whole counter, if the recorder started within the window and has written the series since;
#   2. the whole counter, if the recorder was scraped 15 minutes ago without the series;
#   3. increase().
groups:
  - name: codex-blackbox-recording
    rules:
      - record: recorder:codex_blackbox_start_time_seconds:within15m
        expr: codex_blackbox_start_time_seconds > time() - 15 * 60

      - record: series:codex_blackbox_requests:increase15m
        expr: |
          (
            codex_blackbox_requests_total
            and timestamp(codex_blackbox_requests_total)
              >= on (job, instance, host) group_left () recorder:codex_blackbox_start_time_seconds:within15m
          )
          or (codex_blackbox_requests_total unless codex_blackbox_requests_total offset 15m)
            and on (job, instance, host) codex_blackbox_start_time_seconds offset 15m
          or increase(codex_blackbox_requests_total[15m])

      - record: series:codex_blackbox_model_fallback:increase15m
        expr: |
          (
            codex_blackbox_model_fallback_total
            and timestamp(codex_blackbox_model_fallback_total)
              >= on (job, instance, host) group_left () recorder:codex_blackbox_start_time_seconds:within15m
          )
          or (codex_blackbox_model_fallback_total unless codex_blackbox_model_fallback_total offset 15m)
            and on (job, instance, host) codex_blackbox_start_time_seconds offset 15m
          or increase(codex_blackbox_model_fallback_total[15m])

      - record: series:codex_blackbox_runs:increase15m
        expr: |
          (
            codex_blackbox_runs_total
            and timestamp(codex_blackbox_runs_total)
              >= on (job, instance, host) group_left () recorder:codex_blackbox_start_time_seconds:within15m
          )
          or (codex_blackbox_runs_total unless codex_blackbox_runs_total offset 15m)
            and on (job, instance, host) codex_blackbox_start_time_seconds offset 15m
          or increase(codex_blackbox_runs_total[15m])

      - record: series:codex_blackbox_records_dropped:increase15m
        expr: |
          (
            codex_blackbox_records_dropped_total
            and timestamp(codex_blackbox_records_dropped_total)
              >= on (job, instance, host) group_left () recorder:codex_blackbox_start_time_seconds:within15m
          )
          or (codex_blackbox_records_dropped_total unless codex_blackbox_records_dropped_total offset 15m)
            and on (job, instance, host) codex_blackbox_start_time_seconds offset 15m
          or increase(codex_blackbox_records_dropped_total[15m])

      - record: series:codex_blackbox_context_fill_ratio_bucket:increase15m
        expr: |
          (
            codex_blackbox_context_fill_ratio_bucket
            and timestamp(codex_blackbox_context_fill_ratio_bucket)
              >= on (job, instance, host) group_left () recorder:codex_blackbox_start_time_seconds:within15m
          )
          or (codex_blackbox_context_fill_ratio_bucket unless codex_blackbox_context_fill_ratio_bucket offset 15m)
            and on (job, instance, host) codex_blackbox_start_time_seconds offset 15m
          or increase(codex_blackbox_context_fill_ratio_bucket[15m])

      # A request that Codex cancelled or a guard refused says nothing about the upstream.
      - record: recorder:codex_blackbox_failed_requests:increase15m
        expr: |
          sum by (job, instance, host) (
            series:codex_blackbox_requests:increase15m{purpose!="prewarm", status=~"failed|incomplete"}
          )

      - record: recorder:codex_blackbox_failed_requests:ratio15m
        expr: |
          recorder:codex_blackbox_failed_requests:increase15m
          / (
            sum by (job, instance, host) (
              series:codex_blackbox_requests:increase15m{purpose!="prewarm", status=~"completed|failed|incomplete"}
            ) > 0
          )
