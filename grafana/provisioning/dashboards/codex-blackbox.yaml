apiVersion: 1

providers:
  - name: Codex Blackbox
    type: file
    allowUiUpdates: false
    options:
      path: /etc/grafana/dashboards
