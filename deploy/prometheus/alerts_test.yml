# Each test has a server that must raise the alert beside one that must not. make deploy-test runs them.
rule_files: [alerts.yml]
evaluation_interval: 1m
tests:
  - interval: 1m
    input_series:
      - {series: 'up{job="weft", instance="bad"}', values: '0x60'}
      - {series: 'up{job="weft", instance="good"}', values: '1x60'}
    alert_rule_test:
      - alertname: WeftDown
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad does not answer.'
              description: 'Start it. Nothing that it acknowledged is lost.'

  - interval: 1m
    input_series:
      - {series: 'weft_ready{job="weft", instance="bad"}', values: '0x60'}
      - {series: 'weft_ready{job="weft", instance="good"}', values: '0x5 1x55'}
    alert_rule_test:
      - alertname: WeftNotReady
        eval_time: 12m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad is not ready.'
              description: 'Its /ready and weft status say why. A Directory is not ready while it loads the series.'

  - interval: 1m
    input_series:
      - {series: 'weft_store_stopped_partitions{job="weft", instance="bad"}', values: '1x60'}
      - {series: 'weft_store_stopped_partitions{job="weft", instance="good"}', values: '1 1 0x58'}
    alert_rule_test:
      - alertname: WeftPartitionStopped
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad has stopped a partition, whose reads get 503.'
              description: 'Its /ready says why. See "A partition is stopped" in docs/failures.md.'

  - interval: 1m
    input_series:
      - {series: 'weft_ready{job="weft", instance="egress"}', values: '1x60'}
      - {series: 'weft_ready{job="weft-idle", instance="store"}', values: '1x60'}
      - {series: 'weft_store_partitions{job="weft-idle", instance="store"}', values: '0x60'}
      - {series: 'weft_ready{job="weft-good", instance="a"}', values: '1x60'}
      - {series: 'weft_store_partitions{job="weft-good", instance="a"}', values: '16x60'}
      - {series: 'weft_store_partitions{job="weft-good", instance="spare"}', values: '0x60'}
    alert_rule_test:
      - alertname: WeftNoStore
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft}
            exp_annotations:
              summary: 'No Store of weft owns a partition.'
              description: 'Reads get 503, and writes pile up in Kafka. Start a Store.'
          - exp_labels: {severity: critical, job: weft-idle}
            exp_annotations:
              summary: 'No Store of weft-idle owns a partition.'
              description: 'Reads get 503, and writes pile up in Kafka. Start a Store.'

  - interval: 1m
    input_series:
      - {series: 'weft_store_lag_seconds{job="weft", instance="bad"}', values: '8x60'}
      - {series: 'weft_store_lag_seconds{job="weft", instance="good"}', values: '4x60'}
    alert_rule_test:
      - alertname: WeftStoreLags
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad applies points late.'
              description: 'Reads get 503 once the lag passes --deadline. Slow the writers, or add a Store.'

  - interval: 1m
    input_series:
      - {series: 'weft_directory_lag_seconds{job="weft", instance="bad"}', values: '8x60'}
      - {series: 'weft_directory_lag_seconds{job="weft", instance="good"}', values: '4x60'}
    alert_rule_test:
      - alertname: WeftDirectoryLags
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad lists new series late.'
              description: 'Reads get 503 once the lag passes --deadline. See what makes series with weft cardinality, or shard the Directories.'

  - interval: 1m
    input_series:
      - {series: 'weft_store_rewinds_total{job="weft", instance="bad"}', values: '0+1x60'}
      - {series: 'weft_store_rewinds_total{job="weft", instance="good"}', values: '0 1x59'}
      - {series: 'weft_store_upkeep_failures_total{job="weft", instance="bad"}', values: '0x60'}
      - {series: 'weft_store_upkeep_failures_total{job="weft", instance="good"}', values: '0x60'}
    alert_rule_test:
      - alertname: WeftTableFails
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad cannot write to the table.'
              description: 'Points wait in the log meanwhile. Look at HBase, or at standalone''s disk.'

  - interval: 1m
    input_series:
      - {series: 'weft_http_requests_total{job="weft", instance="bad", endpoint="update", code="503"}', values: '0+10x60'}
      - {series: 'weft_http_requests_total{job="weft", instance="good", endpoint="update", code="503"}', values: '0+1x60'}
      - {series: 'weft_http_requests_total{job="weft", instance="bad", endpoint="update", code="200"}', values: '0+90x60'}
      - {series: 'weft_http_requests_total{job="weft", instance="good", endpoint="update", code="200"}', values: '0+99x60'}
    alert_rule_test:
      - alertname: WeftRequestsUnavailable
        eval_time: 15m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad answers more than 5% of its requests with 503.'
              description: 'It is overloaded, or a part of Weft is down. weft status and the bodies of those replies say which.'

  - interval: 1m
    input_series:
      - {series: 'weft_http_requests_total{job="weft", instance="first", endpoint="fetch", code="500"}', values: '_x20 1x10'}
      - {series: 'weft_http_requests_total{job="weft", instance="again", endpoint="fetch", code="500"}', values: '1x20 2x10'}
      - {series: 'weft_http_requests_total{job="weft", instance="long-ago", endpoint="fetch", code="500"}', values: '1x30'}
      - {series: 'weft_http_requests_total{job="weft", instance="scripts", endpoint="exec", code="500"}', values: '0+5x30'}
    alert_rule_test:
      - alertname: WeftInternalErrors
        eval_time: 22m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: first}
            exp_annotations:
              summary: 'first has answered with 500.'
              description: 'Stored data may be damaged. Read its log, and run weft fsck.'
          - exp_labels: {severity: warning, job: weft, instance: again}
            exp_annotations:
              summary: 'again has answered with 500.'
              description: 'Stored data may be damaged. Read its log, and run weft fsck.'

  - interval: 1m
    input_series:
      - {series: 'weft_store_pending_sweeps{job="weft", instance="bad"}', values: '50x200'}
      - {series: 'weft_store_pending_sweeps{job="weft", instance="good"}', values: '500-2x200'}
    alert_rule_test:
      - alertname: WeftSweepsStall
        eval_time: 150m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad does not get through its deletes.'
              description: 'Deleted points are hidden but not removed. Raise --sweep-share.'

  - interval: 1m
    input_series:
      - {series: 'weft_erasures_waiting{job="weft", instance="a", state="hidden"}', values: '1x240'}
      - {series: 'weft_erasures_waiting{job="weft", instance="a", state="removed"}', values: '0x240'}
      - {series: 'weft_erasure_retries_total{job="weft", instance="b"}', values: '0+1x240'}
      - {series: 'weft_erasures_waiting{job="weft-busy", instance="a", state="hidden"}', values: '3x240'}
      - {series: 'weft_erasure_retries_total{job="weft-busy", instance="a"}', values: '0x240'}
    alert_rule_test:
      - alertname: WeftErasureStuck
        eval_time: 200m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, state: hidden}
            exp_annotations:
              summary: 'An erasure in weft stays hidden.'
              description: 'See "An erasure does not advance" in docs/failures.md.'

  - interval: 1m
    input_series:
      - {series: 'weft_ingress_limited_requests_total{job="weft", instance="bad"}', values: '0+1x60'}
      - {series: 'weft_ingress_limited_requests_total{job="weft", instance="good"}', values: '0 3x59'}
    alert_rule_test:
      - alertname: WeftAppAtItsLimit
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad refuses writes for an app''s limits.'
              description: 'See weft limits list, and weft cardinality with the token of that app.'

  - interval: 1m
    input_series:
      - {series: 'weft_opentsdb_dropped_lines_total{job="weft", instance="bad"}', values: '0+1x60'}
      - {series: 'weft_opentsdb_dropped_lines_total{job="weft", instance="good"}', values: '0 3x59'}
    alert_rule_test:
      - alertname: WeftTelnetLinesDropped
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad keeps dropping lines of OpenTSDB''s collectors.'
              description: 'They are not told. Check that --opentsdb-token is in force and has the scope write.'

  - interval: 1m
    input_series:
      - {series: 'weft_scripts_total{job="weft", instance="bad", origin="schedule", outcome="failed"}', values: '0x5 1x10'}
      - {series: 'weft_scripts_total{job="weft", instance="good", origin="schedule", outcome="ok"}', values: '0+1x15'}
      - {series: 'weft_scripts_total{job="weft", instance="good", origin="request", outcome="failed"}', values: '0+1x15'}
    alert_rule_test:
      - alertname: WeftScheduledScriptFails
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad, origin: schedule, outcome: failed}
            exp_annotations:
              summary: 'A scheduled script fails on bad.'
              description: 'Its log names the script and the cause.'

  - interval: 1m
    input_series:
      - {series: 'weft_problems{job="weft", instance="bad"}', values: '1x60'}
      - {series: 'weft_ready{job="weft", instance="bad"}', values: '1x60'}
      - {series: 'weft_problems{job="weft", instance="good"}', values: '1x5 0x55'}
      - {series: 'weft_ready{job="weft", instance="good"}', values: '1x60'}
    alert_rule_test:
      - alertname: WeftHasAProblem
        eval_time: 35m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad serves, but has a problem.'
              description: 'Its /ready and weft status name it.'

  - interval: 1m
    input_series:
      - {series: 'weft_disk_full{job="weft", instance="bad"}', values: '0 0 1 0x10'}
      - {series: 'weft_disk_full{job="weft", instance="good"}', values: '0x13'}
    alert_rule_test:
      - alertname: WeftDiskFull
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad refuses writes, since its disk is full.'
              description: 'Delete some points, or free or add space. See docs/status.md.'

  - interval: 1m
    input_series:
      - {series: 'weft_disk_free_bytes{job="weft", instance="bad"}', values: '5x30'}
      - {series: 'weft_disk_size_bytes{job="weft", instance="bad"}', values: '100x30'}
      - {series: 'weft_disk_free_bytes{job="weft", instance="good"}', values: '50x30'}
      - {series: 'weft_disk_size_bytes{job="weft", instance="good"}', values: '100x30'}
    alert_rule_test:
      - alertname: WeftDiskFillsUp
        eval_time: 20m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'bad has less than a tenth of its disk left.'
              description: 'Add space, or set a retention, before writes are refused.'

  - interval: 1m
    input_series:
      - {series: 'weft_retention_failures_total{job="weft", instance="bad"}', values: '0+1x90'}
      - {series: 'weft_retention_failures_total{job="weft", instance="good"}', values: '0 1x90'}
    alert_rule_test:
      - alertname: WeftRetentionFails
        eval_time: 70m
        exp_alerts:
          - exp_labels: {severity: warning, job: weft, instance: bad}
            exp_annotations:
              summary: 'Retention keeps failing on bad.'
              description: 'Expired points stay meanwhile. weft status says why.'

  - interval: 1m
    input_series:
      - {series: 'weft_backup_last_timestamp_seconds{job="weft-bad", instance="a"}', values: '60x3000'}
      - {series: 'weft_backup_last_timestamp_seconds{job="weft-good", instance="a"}', values: '0x3000'}
    alert_rule_test:
      - alertname: WeftBackupOld
        eval_time: 49h
        exp_alerts:
          - exp_labels: {severity: warning, job: weft-bad}
            exp_annotations:
              summary: 'The last backup of weft-bad is more than two days old.'
              description: 'Run weft backup. A deployment that was never backed up does not raise this.'

  - interval: 1m
    input_series:
      - {series: 'weft_backup_last_gaps{job="weft-bad", instance="a"}', values: '1x10'}
      - {series: 'weft_backup_last_gaps{job="weft-good", instance="a"}', values: '0x10'}
    alert_rule_test:
      - alertname: WeftBackupIncomplete
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: critical, job: weft-bad}
            exp_annotations:
              summary: 'The last backup of weft-bad left out damaged points.'
              description: 'Keep the older backups, and run weft fsck.'
