# ReviewHub on PostgreSQL with Celery workers. See docs/operate/deploying.md.
name: reviewhub

x-reviewhub: &reviewhub
  # To trust a private certificate authority, put its certificate in certificates/ and build again.
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  stop_grace_period: 30s
  environment:
    REVIEWHUB_SECRET_KEY: ${REVIEWHUB_SECRET_KEY:?set it in .env, as docs/operate/deploying.md shows}
    REVIEWHUB_BASE_URL: ${REVIEWHUB_BASE_URL:-http://127.0.0.1:${REVIEWHUB_PORT:-8000}}
    REVIEWHUB_DATABASE_URL: postgresql://reviewhub@postgres/reviewhub
    # Kept out of the URL, so that it may hold any character.
    PGPASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as docs/operate/deploying.md shows}
    REVIEWHUB_REDIS_URL: redis://redis:6379/0
    REVIEWHUB_EMAIL_URL: ${REVIEWHUB_EMAIL_URL:-}
    REVIEWHUB_POLL_SECONDS: ${REVIEWHUB_POLL_SECONDS:-}
    REVIEWHUB_STATIC_ADDRESS: ${REVIEWHUB_STATIC_ADDRESS:-}
    REVIEWHUB_STATIC_PORT: ${REVIEWHUB_STATIC_PORT:-8101}
  volumes:
    - data:/data

x-healthcheck: &healthcheck
  interval: 10s
  timeout: 10s
  retries: 3
  start_period: 60s

services:
  web:
    <<: *reviewhub
    command: [reviewhub, serve, --host, 0.0.0.0, --port, "8000"]
    # On loopback, for a reverse proxy to reach.
    ports:
      - "${REVIEWHUB_BIND:-127.0.0.1}:${REVIEWHUB_PORT:-8000}:8000"
      # Static sites. Links name the port, so it is the same inside.
      - "${REVIEWHUB_BIND:-127.0.0.1}:${REVIEWHUB_STATIC_PORT:-8101}:${REVIEWHUB_STATIC_PORT:-8101}"
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      # Not the workers' health: they wait for this check before they start.
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/healthz?only=web')"]

  worker:
    <<: *reviewhub
    command: [reviewhub, worker, --concurrency, "4"]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      # A worker touches this file whenever it has swept for pending jobs.
      test: [CMD-SHELL, 'find "$$REVIEWHUB_DATA_DIR/worker-$$(hostname)" -mmin -5 | grep -q .']

  beat:
    <<: *reviewhub
    command: [reviewhub, beat]
    depends_on:
      web: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      # Beat saves its schedule every three minutes.
      test: [CMD-SHELL, 'find "$$REVIEWHUB_DATA_DIR" -maxdepth 1 -name "beat-schedule*" -mmin -10 | grep -q .']

  # Optional: docker compose --profile runner up. See docs/set-up/recipes.md.
  runner:
    <<: *reviewhub
    profiles: [runner]
    build:
      context: .
      args: {PACKAGES: docker-cli}
    command:
      - reviewhub
      - runner
      - --work-dir=/data/runner
      - --host=${REVIEWHUB_BIND:-127.0.0.1}
      - --address=${REVIEWHUB_RUNNER_ADDRESS:-}
    # It gets neither the secret key nor the database.
    environment:
      REVIEWHUB_BASE_URL: ${REVIEWHUB_BASE_URL:-http://127.0.0.1:${REVIEWHUB_PORT:-8000}}
      REVIEWHUB_TOKEN: ${REVIEWHUB_RUNNER_TOKEN:-}
      REVIEWHUB_RELAY_IMAGE: ${REVIEWHUB_RELAY_IMAGE:-}
      REVIEWHUB_BROWSER_IMAGE: ${REVIEWHUB_BROWSER_IMAGE:-}
    # So that it knows the machine's own addresses, and can keep builds from them.
    network_mode: host
    group_add: ["${DOCKER_GID:-0}"]
    volumes:
      - runner:/data
      - /var/run/docker.sock:/var/run/docker.sock

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: reviewhub
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env, as docs/operate/deploying.md shows}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      <<: *healthcheck
      # Over TCP, since the image's first start runs a temporary server on the socket alone.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, reviewhub]

  redis:
    image: redis:7
    restart: unless-stopped
    # It holds only the ids of rows in PostgreSQL, so there is nothing to keep.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, redis-cli, ping]

volumes:
  data:
  runner:
  postgres:
