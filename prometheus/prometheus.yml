global:
  scrape_interval: 5s
  evaluation_interval: 5s

rule_files:
  - rules/*.yml

scrape_configs:
  - job_name: codex-blackbox
    # Blackbox writes the recorder's address and the `host` label here, and again when the port changes.
    file_sd_configs:
      - files: [targets.json]
        # Change notices do not always cross into a virtual machine.
        refresh_interval: 5s
