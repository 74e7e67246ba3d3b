# For `promtool test rules`. Each alert fires in one job, and stays quiet in those that only look alike.
rule_files: [../../ops/dashboards/alerts.yml]
evaluation_interval: 1m

tests:
  - interval: 1m
    input_series:
      - {series: 'newsreel_tail_lag_seconds{job="stalled"}', values: 0+60x40}
      - {series: 'newsreel_tail_lag_seconds{job="well"}', values: 8x40}
      - {series: 'newsreel_tail_lag_seconds{job="paused"}', values: 0+60x40}
      - {series: 'newsreel_paused{job="stalled"}', values: 0x40}
      - {series: 'newsreel_paused{job="paused"}', values: 1x40}
    alert_rule_test:
      - {eval_time: 10m, alertname: NewsreelTailStalled}
      - eval_time: 20m
        alertname: NewsreelTailStalled
        exp_alerts:
          - exp_labels: {job: stalled, severity: critical}
            exp_annotations: {summary: "New posts have waited for over 10 minutes. `newsreel status` names the cause."}

  - interval: 1m
    input_series:
      - {series: 'newsreel_probe_queue_candidates{job="idle"}', values: 500x40}
      - {series: 'newsreel_probes_total{job="idle"}', values: 70x40}
      - {series: 'newsreel_probe_queue_candidates{job="never began"}', values: 500x40}
      - {series: 'newsreel_probe_queue_candidates{job="busy"}', values: 500x40}
      - {series: 'newsreel_probes_total{job="busy"}', values: 0+9x40}
      - {series: 'newsreel_probe_queue_candidates{job="dry"}', values: 0x40}
      - {series: 'newsreel_probe_queue_candidates{job="paused"}', values: 500x40}
      - {series: 'newsreel_paused{job="paused"}', values: 1x40}
      - {series: 'newsreel_probe_queue_candidates{job="spent"}', values: 500x40}
      - {series: 'newsreel_actor_state_seconds_total{job="spent", actor="dispatcher-0", state="budget spent"}', values: 0+59x40}
    alert_rule_test:
      - eval_time: 30m
        alertname: NewsreelProberIdle
        exp_alerts:
          - exp_labels: {job: idle, severity: warning}
            exp_annotations: &idle {summary: "Candidates wait, and none is probed. The lane states dashboard shows why."}
          - exp_labels: {job: never began, severity: warning}
            exp_annotations: *idle

  - interval: 1m
    input_series:
      - {series: 'newsreel_actor_restarts_total{job="looping", actor="merger"}', values: 0+2x40}
      - {series: 'newsreel_actor_restarts_total{job="looping", actor="ladder"}', values: 0x10 1x30}
      - {series: 'newsreel_database_up{job="looping"}', values: 1x40}
      - {series: 'newsreel_actor_restarts_total{job="outage", actor="merger"}', values: 0+2x40}
      - {series: 'newsreel_database_up{job="outage"}', values: 0x40}
    alert_rule_test:
      - eval_time: 20m
        alertname: NewsreelRestartLoop
        exp_alerts:
          - exp_labels: {job: looping, actor: merger, severity: warning}
            exp_annotations: {summary: merger keeps restarting. The log has the cause.}
      - eval_time: 20m
        alertname: NewsreelDown
        exp_alerts:
          - exp_labels: {job: outage, severity: critical}
            exp_annotations: {summary: newsreel or its database does not answer.}

  - interval: 1m
    input_series:
      - {series: 'newsreel_refusals_total{job="newsreel", cause="login"}', values: 0x4 1x60}
      - {series: 'newsreel_refusals_total{job="newsreel", cause="connections"}', values: 0+1x64}
    alert_rule_test:
      - eval_time: 6m
        alertname: NewsreelLoginRefused
        exp_alerts:
          - exp_labels: {job: newsreel, cause: login, severity: critical}
            exp_annotations: {summary: "newsreel cannot log in to a provider: login."}
      - {eval_time: 40m, alertname: NewsreelLoginRefused}

  - interval: 1m
    input_series:
      - {series: 'newsreel_disk_bytes{job="newsreel", kind="free"}', values: 20-1x19}
      - {series: 'newsreel_disk_bytes{job="newsreel", kind="floor"}', values: 12x19}
    alert_rule_test:
      - {eval_time: 8m, alertname: NewsreelDiskFloor}
      - eval_time: 16m
        alertname: NewsreelDiskFloor
        exp_alerts:
          - exp_labels: {job: newsreel, severity: critical}
            exp_annotations: {summary: "The disk is below its floor, so history and probing are paused."}
