groups:
  - name: newsreel
    rules:
      - alert: NewsreelTailStalled
        expr: max by (job) (newsreel_tail_lag_seconds) > 600 unless on (job) newsreel_paused == 1
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: New posts have waited for over 10 minutes. `newsreel status` names the cause.

      # Not while it is paused, or stands still for a reason that is meant: the budget or the disk floor.
      - alert: NewsreelProberIdle
        expr: >
          sum by (job) (newsreel_probe_queue_candidates) > 0
          unless on (job) increase(newsreel_probes_total[10m]) > 0
          unless on (job) newsreel_paused == 1
          unless on (job) rate(newsreel_actor_state_seconds_total{actor=~"dispatcher-.*", state=~"budget spent|disk low"}[10m]) > 0.5
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: Candidates wait, and none is probed. The lane states dashboard shows why.

      - alert: NewsreelRestartLoop
        expr: increase(newsreel_actor_restarts_total[15m]) > 5 unless on (job) min_over_time(newsreel_database_up[20m]) == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.actor }} keeps restarting. The log has the cause."

      # A refused login is tried again within 20 minutes.
      - alert: NewsreelLoginRefused
        expr: sum by (job, cause) (increase(newsreel_refusals_total{cause=~"login|quota|certificate"}[25m])) > 0
        labels: {severity: critical}
        annotations:
          summary: "newsreel cannot log in to a provider: {{ $labels.cause }}."

      - alert: NewsreelDiskFloor
        expr: newsreel_disk_bytes{kind="free"} < ignoring (kind) newsreel_disk_bytes{kind="floor"}
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: The disk is below its floor, so history and probing are paused.

      # Without these, the others are silent.
      - alert: NewsreelDown
        expr: up{job="newsreel"} == 0 or newsreel_database_up == 0
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: newsreel or its database does not answer.
