# docker compose -f docker-compose.yml -f docker-compose.dev.yml up --build --watch
# `npm run dev` on real PostgreSQL and Redis. The stand-in listens only on loopback, so the apps share its container.
name: tokenward-dev

services:
  controller: { profiles: [images] }
  team: { profiles: [images] }
  oauth-broker: { profiles: [images] }

  dev:
    build: { context: ., target: dev }
    init: true
    environment:
      # One process migrates and runs all three apps, so it has the owner's role.
      DATABASE_URL_FILE: /database/DATABASE_URL
      REDIS_URL_FILE: /secrets/REDIS_URL
    volumes: ['controller-secrets:/secrets:ro', 'migrate-secrets:/database:ro', 'dev-data:/source/.tokenward']
    networks: [apps, database, public]
    ports: ['127.0.0.1:7400:7400', '[::1]:7400:7400']
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_healthy }
    develop:
      # What .dockerignore leaves out is not watched.
      watch:
        - { action: sync, path: apps, target: /source/apps }
        - { action: sync, path: packages, target: /source/packages }
        - { action: sync, path: assistants, target: /source/assistants }
        - { action: sync, path: prisma, target: /source/prisma }
        - { action: rebuild, path: package-lock.json }

volumes:
  dev-data:
