# Alerts on the metrics of docs/reference/metrics.md. A job is one deployment. alerts_test.yml tests them.
groups:
  - name: weft
    rules:
      - alert: WeftDown
        expr: up{job=~"weft.*"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} does not answer.'
          description: 'Start it. Nothing that it acknowledged is lost.'

      - alert: WeftNotReady
        expr: weft_ready == 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} is not ready.'
          description: 'Its /ready and weft status say why. A Directory is not ready while it loads the series.'

      - alert: WeftPartitionStopped
        expr: weft_store_stopped_partitions > 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} has stopped a partition, whose reads get 503.'
          description: 'Its /ready says why. See "A partition is stopped" in docs/failures.md.'

      - alert: WeftNoStore
        expr: |
          sum by (job) (weft_store_partitions) == 0
          or (count by (job) (weft_ready) unless count by (job) (weft_store_partitions))
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: 'No Store of {{ $labels.job }} owns a partition.'
          description: 'Reads get 503, and writes pile up in Kafka. Start a Store.'

      - alert: WeftStoreLags
        expr: weft_store_lag_seconds > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} applies points late.'
          description: 'Reads get 503 once the lag passes --deadline. Slow the writers, or add a Store.'

      - alert: WeftDirectoryLags
        expr: weft_directory_lag_seconds > 5
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} lists new series late.'
          description: 'Reads get 503 once the lag passes --deadline. See what makes series with weft cardinality, or shard the Directories.'

      - alert: WeftTableFails
        expr: >-
          increase(weft_store_rewinds_total[5m]) + increase(weft_store_upkeep_failures_total[5m]) > 0
          or increase(weft_store_table_failures_total[5m]) > 0
        for: 10m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} cannot write to the table.'
          description: 'Points wait in the log meanwhile. Look at HBase, or at standalone''s disk.'

      - alert: WeftRequestsUnavailable
        expr: |
          sum by (job, instance) (rate(weft_http_requests_total{code="503"}[5m]))
          / sum by (job, instance) (rate(weft_http_requests_total[5m])) > 0.05
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} answers more than 5% of its requests with 503.'
          description: 'It is overloaded, or a part of Weft is down. weft status and the bodies of those replies say which.'

      - alert: WeftInternalErrors
        expr: |
          # A script that fails gets 500 too. A count that has only just appeared has no increase yet.
          sum by (job, instance) (
            increase(weft_http_requests_total{code="500", endpoint!="exec"}[15m]) > 0
            or (weft_http_requests_total{code="500", endpoint!="exec"} unless weft_http_requests_total offset 15m)
          )
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} has answered with 500.'
          description: 'Stored data may be damaged. Read its log, and run weft fsck.'

      - alert: WeftSweepsStall
        expr: min_over_time(weft_store_pending_sweeps[1h]) > 0 and delta(weft_store_pending_sweeps[1h]) >= 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} does not get through its deletes.'
          description: 'Deleted points are hidden but not removed. Raise --sweep-share.'

      - alert: WeftErasureStuck
        expr: max by (job, state) (weft_erasures_waiting) > 0 and on (job) sum by (job) (increase(weft_erasure_retries_total[2h])) > 0
        for: 3h
        labels: {severity: warning}
        annotations:
          summary: 'An erasure in {{ $labels.job }} stays {{ $labels.state }}.'
          description: 'See "An erasure does not advance" in docs/failures.md.'

      - alert: WeftAppAtItsLimit
        expr: rate(weft_ingress_limited_requests_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} refuses writes for an app''s limits.'
          description: 'See weft limits list, and weft cardinality with the token of that app.'

      - alert: WeftTelnetLinesDropped
        expr: rate(weft_opentsdb_dropped_lines_total[5m]) > 0
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} keeps dropping lines of OpenTSDB''s collectors.'
          description: 'They are not told. Check that --opentsdb-token is in force and has the scope write.'

      - alert: WeftScheduledScriptFails
        expr: increase(weft_scripts_total{origin="schedule", outcome="failed"}[15m]) > 0
        labels: {severity: warning}
        annotations:
          summary: 'A scheduled script fails on {{ $labels.instance }}.'
          description: 'Its log names the script and the cause.'

      - alert: WeftHasAProblem
        expr: weft_problems > 0 and weft_ready == 1
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} serves, but has a problem.'
          description: 'Its /ready and weft status name it.'

      - alert: WeftDiskFull
        expr: max_over_time(weft_disk_full[5m]) == 1
        labels: {severity: critical}
        annotations:
          summary: '{{ $labels.instance }} refuses writes, since its disk is full.'
          description: 'Delete some points, or free or add space. See docs/status.md.'

      - alert: WeftDiskFillsUp
        expr: weft_disk_free_bytes / weft_disk_size_bytes < 0.1
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: '{{ $labels.instance }} has less than a tenth of its disk left.'
          description: 'Add space, or set a retention, before writes are refused.'

      - alert: WeftRetentionFails
        expr: increase(weft_retention_failures_total[10m]) > 0
        for: 1h
        labels: {severity: warning}
        annotations:
          summary: 'Retention keeps failing on {{ $labels.instance }}.'
          description: 'Expired points stay meanwhile. weft status says why.'

      - alert: WeftBackupOld
        expr: time() - max by (job) (weft_backup_last_timestamp_seconds > 0) > 2 * 86400
        labels: {severity: warning}
        annotations:
          summary: 'The last backup of {{ $labels.job }} is more than two days old.'
          description: 'Run weft backup. A deployment that was never backed up does not raise this.'

      - alert: WeftBackupIncomplete
        expr: max by (job) (weft_backup_last_gaps) > 0
        labels: {severity: critical}
        annotations:
          summary: 'The last backup of {{ $labels.job }} left out damaged points.'
          description: 'Keep the older backups, and run weft fsck.'
