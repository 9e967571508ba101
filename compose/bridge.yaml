# For an engine in a virtual machine, where host.docker.internal leads to the host's loopback.
# BLACKBOX_STACK_LISTEN is then 0.0.0.0, inside the containers; the host publishes on loopback alone.
services:
  prometheus:
    ports:
      - 127.0.0.1:${BLACKBOX_PROMETHEUS_PORT:-9092}:${BLACKBOX_PROMETHEUS_PORT:-9092}

  grafana:
    ports:
      - 127.0.0.1:${BLACKBOX_GRAFANA_PORT:-3000}:${BLACKBOX_GRAFANA_PORT:-3000}
    environment:
      PROMETHEUS_URL: http://prometheus:${BLACKBOX_PROMETHEUS_PORT:-9092}
      # Docker hands the user's proxy settings to every container.
      NO_PROXY: prometheus
