# `make .env` writes the passwords that this file asks for. docs/host.md is the way from here to a public site.
name: seedrank

x-service: &service
  restart: unless-stopped
  logging:
    driver: json-file
    options: { max-size: 10m, max-file: "3" }

services:
  postgres:
    <<: *service
    image: postgres:18
    # Statements stay out of the log, since they can hold the names of racers who later delete their accounts.
    command: ["postgres", "-c", "log_min_error_statement=panic"]
    environment:
      POSTGRES_USER: seedrank
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?run make .env}
    ports:
      - 127.0.0.1:${POSTGRES_PORT:-5432}:5432
    volumes:
      - postgres:/var/lib/postgresql
    shm_size: 256m
    healthcheck:
      test: ["CMD", "pg_isready", "--host=127.0.0.1", "--username=seedrank"]
      interval: 5s
      retries: 24

  seedrank:
    <<: *service
    # With no published image named, it is built here.
    image: ${SEEDRANK_IMAGE:-}
    build:
      context: .
      args:
        STAN_CPU: ${STAN_CPU:-portable}
    init: true
    read_only: true
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    environment:
      SEEDRANK_DATABASE_URL: postgresql://seedrank@postgres/seedrank
      PGPASSWORD: ${POSTGRES_PASSWORD:?run make .env}
      SEEDRANK_DASHBOARD_PASSWORD: ${DASHBOARD_PASSWORD:?run make .env}
      # A folder inside the volume, since the report replaces its folder whole.
      SEEDRANK_REPORT_DIR: /var/lib/seedrank/report
      SEEDRANK_HTTP_ADDRESS: 0.0.0.0:8000
      # The port is published on loopback, so whatever comes from Docker's own networks is a reverse proxy.
      FORWARDED_ALLOW_IPS: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
      # From .env, where an empty value means the default. One by one, since that file holds Grafana's password too.
      SEEDRANK_CONFIG: ${SEEDRANK_CONFIG:-}
      SEEDRANK_RACETIME_URL: ${SEEDRANK_RACETIME_URL:-}
      SEEDRANK_MAPRANDO_URL: ${SEEDRANK_MAPRANDO_URL:-}
      SEEDRANK_REQUESTS_PER_SECOND: ${SEEDRANK_REQUESTS_PER_SECOND:-}
      SEEDRANK_SYNC_INTERVAL_SECONDS: ${SEEDRANK_SYNC_INTERVAL_SECONDS:-}
      SEEDRANK_REFIT_INTERVAL_SECONDS: ${SEEDRANK_REFIT_INTERVAL_SECONDS:-}
      SEEDRANK_LIVE_INTERVAL_SECONDS: ${SEEDRANK_LIVE_INTERVAL_SECONDS:-}
      SEEDRANK_BACKTEST_INTERVAL_DAYS: ${SEEDRANK_BACKTEST_INTERVAL_DAYS:-}
      SEEDRANK_FIT_DEADLINE_SECONDS: ${SEEDRANK_FIT_DEADLINE_SECONDS:-}
      SEEDRANK_WEBHOOK_URL: ${SEEDRANK_WEBHOOK_URL:-}
      SEEDRANK_RESULTS_WEBHOOK_URL: ${SEEDRANK_RESULTS_WEBHOOK_URL:-}
      SEEDRANK_SHEET_URL: ${SEEDRANK_SHEET_URL:-}
      SEEDRANK_PUBLIC_URL: ${SEEDRANK_PUBLIC_URL:-${SEEDRANK_DOMAIN:+https://${SEEDRANK_DOMAIN}}}
    ports:
      - 127.0.0.1:${HTTP_PORT:-8000}:8000
    volumes:
      # A folder rather than the file, so that the service sees edits that replace seedrank.toml.
      - ./config:/etc/seedrank:ro
      # This holds the daily backups, and the report.
      - home:/var/lib/seedrank
      - scratch:/tmp
    depends_on:
      postgres: { condition: service_healthy }

  caddy:
    <<: *service
    image: caddy:2
    deploy:
      # This reads 01 with a domain and 0 without. A profile would not stop Caddy when the domain is taken out again.
      replicas: 0${SEEDRANK_DOMAIN:+1}
    read_only: true
    cap_drop: [ALL]
    cap_add: [NET_BIND_SERVICE]
    security_opt: [no-new-privileges:true]
    environment:
      SEEDRANK_DOMAIN: ${SEEDRANK_DOMAIN:-}
      UPSTREAM: seedrank:8000
    ports: ["80:80", "443:443", "443:443/udp"]
    volumes:
      - ./docker/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    tmpfs: [/config]

  grafana:
    <<: *service
    image: grafana/grafana:13.4.1
    deploy:
      replicas: ${GRAFANA_REPLICAS:-1}
    cap_drop: [ALL]
    security_opt: [no-new-privileges:true]
    environment:
      GF_SECURITY_ADMIN_PASSWORD: ${GRAFANA_PASSWORD:?run make .env}
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /etc/seedrank/dashboards/leaderboard.json
      GF_ANALYTICS_REPORTING_ENABLED: "false"
      DASHBOARD_PASSWORD: ${DASHBOARD_PASSWORD:?run make .env}
    ports:
      - 127.0.0.1:${GRAFANA_PORT:-3000}:3000
    volumes:
      - ./dashboards/provisioning/datasources:/etc/grafana/provisioning/datasources:ro
      - ./dashboards/provisioning/dashboards:/etc/grafana/provisioning/dashboards:ro
      - ./dashboards/json:/etc/seedrank/dashboards:ro
      - grafana:/var/lib/grafana
    # seedrank creates the read-only role when it starts.
    depends_on: [seedrank]

volumes:
  certificates:
  grafana:
  home:
  postgres:
  scratch:
