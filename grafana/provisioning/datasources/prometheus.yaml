apiVersion: 1

datasources:
  - name: Prometheus
    uid: codex-blackbox-prometheus
    type: prometheus
    access: proxy
    url: ${PROMETHEUS_URL}
    isDefault: true
    editable: false
    jsonData:
      # The scrape interval, from which Grafana works out its rate interval.
      timeInterval: 5s
