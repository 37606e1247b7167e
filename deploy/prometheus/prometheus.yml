# The least that Prometheus needs. Give each deployment a job of its own, whose name starts with weft.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files:
  - alerts.yml

scrape_configs:
  - job_name: weft
    static_configs:
      # For a cluster, list every daemon.
      - targets: ["127.0.0.1:8080"]
