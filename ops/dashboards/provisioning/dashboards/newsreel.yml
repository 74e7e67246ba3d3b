apiVersion: 1
providers:
  - name: newsreel
    folder: newsreel
    type: file
    options:
      path: /etc/grafana/dashboards/newsreel
