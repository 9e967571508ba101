# `blackbox up` copies this folder into the data folder, beside prometheus/ and grafana/,
# and lays host.yaml or bridge.yaml over this file, whichever suits the engine.

x-service: &service
  restart: unless-stopped
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: json-file
    options: { max-size: 5m, max-file: "2" }

services:
  prometheus:
    <<: *service
    image: ${BLACKBOX_PROMETHEUS_IMAGE:-prom/prometheus:v3.13.2}
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=90d
      - --storage.tsdb.retention.size=2GB
      - --web.listen-address=${BLACKBOX_STACK_LISTEN:-127.0.0.1}:${BLACKBOX_PROMETHEUS_PORT:-9092}
      - --web.cors.origin=http://127\.0\.0\.1:${BLACKBOX_PROMETHEUS_PORT:-9092}
    volumes:
      - ../prometheus:/etc/prometheus:ro,z
      - prometheus:/prometheus
    labels:
      codex-blackbox.port: ${BLACKBOX_PROMETHEUS_PORT:-9092}
      # A digest of the mounted files: Compose replaces the container when it changes.
      codex-blackbox.files: ${BLACKBOX_STACK_PROMETHEUS_FILES:-}
    healthcheck:
      test:
        [
          CMD,
          wget,
          -q,
          -Y,
          "off",
          -O,
          /dev/null,
          "http://127.0.0.1:${BLACKBOX_PROMETHEUS_PORT:-9092}/-/ready",
        ]
      interval: 15s
      start_period: 1m

  grafana:
    <<: *service
    image: ${BLACKBOX_GRAFANA_IMAGE:-grafana/grafana:13.2.3}
    environment:
      GF_SERVER_HTTP_ADDR: ${BLACKBOX_STACK_LISTEN:-127.0.0.1}
      GF_SERVER_HTTP_PORT: ${BLACKBOX_GRAFANA_PORT:-3000}
      # A web page that points a name of its own at loopback is redirected, not served.
      GF_SERVER_DOMAIN: 127.0.0.1
      GF_SERVER_ENFORCE_DOMAIN: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/grafana/dashboards/codex-blackbox-main.json

      # Everyone is a viewer, and there is no account to have a password.
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_AUTH_ANONYMOUS_ORG_ROLE: Viewer
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_AUTH_BASIC_ENABLED: "false"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"

      # Nothing calls home.
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      GF_ANALYTICS_CHECK_FOR_UPDATES: "false"
      GF_ANALYTICS_CHECK_FOR_PLUGIN_UPDATES: "false"
      GF_ANALYTICS_FEEDBACK_LINKS_ENABLED: "false"
      GF_NEWS_NEWS_FEED_ENABLED: "false"
      GF_SECURITY_DISABLE_GRAVATAR: "true"
      GF_SNAPSHOTS_EXTERNAL_ENABLED: "false"
      GF_PLUGINS_PUBLIC_KEY_RETRIEVAL_DISABLED: "true"
      # The updater that runs at start can also unload the bundled Prometheus plugin.
      GF_PLUGINS_PREINSTALL_DISABLED: "true"
    volumes:
      - ../grafana/provisioning/datasources:/etc/grafana/provisioning/datasources:ro,z
      - ../grafana/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro,z
      - ../grafana/dashboards:/etc/grafana/dashboards:ro,z
      - grafana:/var/lib/grafana
    labels:
      codex-blackbox.port: ${BLACKBOX_GRAFANA_PORT:-3000}
      codex-blackbox.files: ${BLACKBOX_STACK_GRAFANA_FILES:-}
    healthcheck:
      test:
        [
          CMD,
          wget,
          -q,
          -Y,
          "off",
          -O,
          /dev/null,
          "http://127.0.0.1:${BLACKBOX_GRAFANA_PORT:-3000}/api/health",
        ]
      interval: 15s
      start_period: 2m

volumes:
  prometheus:
  grafana:
