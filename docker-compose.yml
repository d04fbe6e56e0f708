# docker compose up --build --wait
# A setting with no value here is taken from your shell or from .env. See docs/deployment.md.
name: tokenward

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ['no-new-privileges:true']
  logging: { driver: local }

x-job: &job
  <<: *confined
  build: { context: ., target: oauth-broker }
  user: '1000:1000'

x-app: &app
  <<: *confined
  user: '1000:1000'
  init: true
  restart: unless-stopped
  # A format 1 attempt may take 60 s, and its outcome must still be reported. A plan pauses after its current write.
  stop_grace_period: 90s

x-settings: &settings
  NODE_ENV: production
  TOKENWARD_HOST: 0.0.0.0
  TOKENWARD_LOG_LEVEL:
  OTEL_EXPORTER_OTLP_ENDPOINT:
  OTEL_EXPORTER_OTLP_HEADERS:
  OTEL_EXPORTER_OTLP_PROTOCOL:
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:
  OTEL_EXPORTER_OTLP_TRACES_HEADERS:
  OTEL_EXPORTER_OTLP_TRACES_PROTOCOL:
  OTEL_RESOURCE_ATTRIBUTES:
  OTEL_SDK_DISABLED:
  OTEL_SERVICE_NAME:
  OTEL_TRACES_EXPORTER:
  OTEL_TRACES_SAMPLER:
  OTEL_TRACES_SAMPLER_ARG:

x-often: &often
  interval: 10s
  timeout: 5s
  retries: 5
  start_period: 60s

services:
  secrets:
    <<: *job
    command: [node, deploy/secrets.js, /volumes]
    network_mode: none
    volumes:
      - keys:/volumes/keys
      - postgres-secrets:/volumes/postgres
      - redis-secrets:/volumes/redis
      - migrate-secrets:/volumes/migrate
      - controller-secrets:/volumes/controller
      - team-secrets:/volumes/team
      - oauth-broker-secrets:/volumes/oauth-broker

  postgres:
    <<: *confined
    image: postgres:18-trixie
    user: postgres
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: tokenward
      POSTGRES_PASSWORD_FILE: /secrets/POSTGRES_PASSWORD
    volumes: ['postgres-data:/var/lib/postgresql', 'postgres-secrets:/secrets:ro']
    tmpfs: ['/tmp:mode=1777', '/var/run/postgresql:mode=1777']
    networks: [database]
    healthcheck:
      <<: *often
      # Over TCP, because the server that runs during the first initialisation listens only on a socket.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, tokenward]
    depends_on:
      secrets: { condition: service_completed_successfully }

  redis:
    <<: *confined
    image: redis:7.4
    user: redis
    restart: unless-stopped
    command: [redis-server, /secrets/redis.conf, --appendonly, 'yes', --maxmemory-policy, noeviction]
    volumes: ['redis-data:/data', 'redis-secrets:/secrets:ro']
    networks: [apps]
    healthcheck:
      <<: *often
      test: [CMD-SHELL, 'REDISCLI_AUTH=$$(cat /secrets/REDIS_PASSWORD) redis-cli ping | grep -q PONG']
    depends_on:
      secrets: { condition: service_completed_successfully }

  migrate:
    <<: *job
    command: [node, deploy/migrate.js]
    environment:
      DATABASE_URL_FILE: /secrets/DATABASE_URL
      CONTROLLER_DATABASE_PASSWORD_FILE: /secrets/CONTROLLER_DATABASE_PASSWORD
      BROKER_DATABASE_PASSWORD_FILE: /secrets/BROKER_DATABASE_PASSWORD
    volumes: ['migrate-secrets:/secrets:ro']
    networks: [database]
    depends_on:
      postgres: { condition: service_healthy }

  oauth-broker:
    <<: *app
    build: { context: ., target: oauth-broker }
    # It waits 2 minutes for the reply to a refresh, and then 30 s for the database.
    stop_grace_period: 160s
    environment:
      <<: *settings
      DATABASE_URL_FILE: /secrets/DATABASE_URL
      TOKENWARD_VAULT_KEY_FILE: /secrets/TOKENWARD_VAULT_KEY
      TOKENWARD_VAULT_PREVIOUS_KEY_FILE: /secrets/TOKENWARD_VAULT_PREVIOUS_KEY
      TOKENWARD_GRANT_PUBLIC_KEY_FILE: /secrets/TOKENWARD_GRANT_PUBLIC_KEY
      TOKENWARD_TEAM_BROKER_SECRET_FILE: /secrets/TOKENWARD_TEAM_BROKER_SECRET
      TOKENWARD_CONTROLLER_BROKER_SECRET_FILE: /secrets/TOKENWARD_CONTROLLER_BROKER_SECRET
      TOKENWARD_BROKER_PORT: 7402
      HTTPS_PROXY:
      TOKENWARD_PRIVATE_HOSTS:
      NODE_EXTRA_CA_CERTS:
    volumes: ['oauth-broker-secrets:/secrets:ro']
    networks: [apps, database, providers]
    healthcheck:
      <<: *often
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7402/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    depends_on:
      migrate: { condition: service_completed_successfully }

  controller:
    <<: *app
    build: { context: ., target: controller }
    environment:
      <<: *settings
      DATABASE_URL_FILE: /secrets/DATABASE_URL
      REDIS_URL_FILE: /secrets/REDIS_URL
      TOKENWARD_GRANT_PRIVATE_KEY_FILE: /secrets/TOKENWARD_GRANT_PRIVATE_KEY
      TOKENWARD_AUDIT_KEY_FILE: /secrets/TOKENWARD_AUDIT_KEY
      TOKENWARD_TEAM_CONTROLLER_SECRET_FILE: /secrets/TOKENWARD_TEAM_CONTROLLER_SECRET
      TOKENWARD_CONTROLLER_BROKER_SECRET_FILE: /secrets/TOKENWARD_CONTROLLER_BROKER_SECRET
      TOKENWARD_PORT: 7400
      TOKENWARD_DOOR_PORT: 7401
      TOKENWARD_BROKER_URL: http://oauth-broker:7402
      TOKENWARD_PUBLIC_URL:
      TOKENWARD_TRUSTED_PROXIES:
      TOKENWARD_OWNER_EMAIL:
      TOKENWARD_OWNER_PASSWORD:
      TOKENWARD_ATTEMPT_SECONDS:
      TOKENWARD_REQUEST_SECONDS:
      TOKENWARD_PLAN_SECONDS:
      TOKENWARD_QUEUE_LIMIT:
      TOKENWARD_RETENTION_DAYS:
      TOKENWARD_OIDC_ISSUER:
      TOKENWARD_OIDC_CLIENT_ID:
      TOKENWARD_OIDC_CLIENT_SECRET:
      TOKENWARD_SMTP_URL:
      TOKENWARD_MAIL_FROM:
      HTTPS_PROXY:
      TOKENWARD_PRIVATE_HOSTS:
      NODE_EXTRA_CA_CERTS:
    volumes: ['controller-secrets:/secrets:ro']
    networks: [apps, database, public]
    # A browser tries ::1 first for `localhost`, so no other program may have the port there. Compose merges equal entries.
    ports: ['${TOKENWARD_PUBLISH:-127.0.0.1:7400}:7400', '${TOKENWARD_PUBLISH:-[::1]:7400}:7400']
    healthcheck:
      <<: *often
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7400/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    depends_on:
      oauth-broker: { condition: service_healthy }
      redis: { condition: service_healthy }

  team:
    <<: *app
    build: { context: ., target: team }
    # Threads count too. A Python Action can start none past 4,096, which leaves the rest to Team.
    pids_limit: 6144
    # Sixteen attempts of 256 MB, 304 that wait with 10 MB, Team itself, and /tmp. Raise it with TOKENWARD_TEAM_CONCURRENCY.
    mem_limit: 13g
    environment:
      <<: *settings
      REDIS_URL_FILE: /secrets/REDIS_URL
      TOKENWARD_GRANT_PUBLIC_KEY_FILE: /secrets/TOKENWARD_GRANT_PUBLIC_KEY
      TOKENWARD_TEAM_CONTROLLER_SECRET_FILE: /secrets/TOKENWARD_TEAM_CONTROLLER_SECRET
      TOKENWARD_TEAM_BROKER_SECRET_FILE: /secrets/TOKENWARD_TEAM_BROKER_SECRET
      TOKENWARD_TEAM_PORT: 7403
      TOKENWARD_DOOR_URL: http://controller:7401
      TOKENWARD_BROKER_URL: http://oauth-broker:7402
      TOKENWARD_TEAM_CONCURRENCY:
      TOKENWARD_TEAM_CACHE_MIB: 2048
      HTTPS_PROXY:
      TOKENWARD_PRIVATE_HOSTS:
      NODE_EXTRA_CA_CERTS:
    volumes: ['team-secrets:/secrets:ro']
    # The cache, and as much again for packages that are being prepared. Python's native wheels need `exec`.
    tmpfs: ['/tmp:mode=1777,exec,size=4g']
    networks: [apps, providers]
    healthcheck:
      <<: *often
      test: [CMD, node, -e, "fetch('http://127.0.0.1:7403/healthz').then((r) => process.exit(r.ok ? 0 : 1))"]
    # Compose stops in the reverse order, so Team finishes its attempts while the other two still answer.
    depends_on:
      controller: { condition: service_healthy }

networks:
  apps: { internal: true }
  database: { internal: true }
  providers:
  public:

volumes:
  keys:
  postgres-data:
  redis-data:
  postgres-secrets:
  redis-secrets:
  migrate-secrets:
  controller-secrets:
  team-secrets:
  oauth-broker-secrets:
