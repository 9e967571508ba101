# For an engine on this kernel. Only the host's own network reaches a recorder on 127.0.0.1.
services:
  prometheus:
    network_mode: host

  grafana:
    network_mode: host
    environment:
      PROMETHEUS_URL: http://127.0.0.1:${BLACKBOX_PROMETHEUS_PORT:-9092}
