# newsreel alone, with its embedded database:  docker compose up -d
# With PostgreSQL, Prometheus and Grafana:     docker compose --profile full up -d
# The profiles take their passwords from a file .env beside this one. See docs/install.md.
name: newsreel

x-service: &service
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # Rotates.

services:
  newsreel:
    <<: *service
    build:
      context: ../..
      dockerfile: ops/deploy/Dockerfile
    environment:
      # With a password for PostgreSQL, the catalog is there.
      NEWSREEL_DATABASE_URL: ${POSTGRES_PASSWORD:+postgresql://newsreel@postgres/newsreel}
      PGPASSWORD: ${POSTGRES_PASSWORD:-}
    ports: ["127.0.0.1:8119:8119"]
    volumes: ["newsreel:/data"]
    init: true
    read_only: true
    tmpfs: [/tmp]
    shm_size: 512m
    cap_drop: [ALL]
    stop_grace_period: 90s  # To commit the open batches and stop the embedded server.

  postgres:
    <<: *service
    profiles: [full, postgres]
    image: postgres:18
    command: [postgres, -c, shared_buffers=256MB, -c, work_mem=16MB, -c, max_wal_size=2GB]
    environment:
      POSTGRES_USER: newsreel
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}  # The image refuses to make a database without one.
    volumes: ["postgres:/var/lib/postgresql"]
    shm_size: 512m
    stop_grace_period: 90s
    healthcheck:
      test: [CMD, pg_isready, --username, newsreel]

  prometheus:
    <<: *service
    profiles: [full, monitoring]
    image: prom/prometheus:v3.5.0
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ../dashboards/prometheus.yml:/etc/prometheus/prometheus.yml:ro
      - ../dashboards/alerts.yml:/etc/prometheus/alerts.yml:ro
      - prometheus:/prometheus
    cap_drop: [ALL]

  grafana:
    <<: *service
    profiles: [full, monitoring]
    image: grafana/grafana:12.1.0
    # Left alone, Grafana would take "admin" for a missing password.
    entrypoint: [sh, -c, ': "$${GF_SECURITY_ADMIN_PASSWORD:?set GRAFANA_PASSWORD in .env}" && exec /run.sh']
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:-}
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ../dashboards/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ../dashboards/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ../dashboards/json:/etc/grafana/dashboards/newsreel:ro
      - grafana:/var/lib/grafana
    cap_drop: [ALL]

volumes:
  newsreel:
  postgres:
  prometheus:
  grafana:
