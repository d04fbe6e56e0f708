# One image for each app: docker build --target controller|team|oauth-broker .

FROM node:24-trixie-slim AS node-base

FROM python:3.14-slim-trixie AS python-base
COPY --from=node-base /usr/local/bin/node /usr/local/bin/node
# The base has no bytecode, and a read-only file system could not cache any.
RUN python3 -m compileall -q -x site-packages /usr/local/lib/python3.14 && useradd --uid 1000 --create-home node

FROM node-base AS build
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.npm node scripts/set-up.js

FROM build AS pruned-controller
RUN --mount=type=cache,target=/root/.npm sh deploy/install.sh controller /app

FROM build AS pruned-team
RUN --mount=type=cache,target=/root/.npm sh deploy/install.sh team /app

FROM build AS pruned-oauth-broker
RUN --mount=type=cache,target=/root/.npm sh deploy/install.sh oauth-broker /app

# For docker-compose.dev.yml: the whole tree, writable.
FROM python-base AS dev
COPY --from=node-base /usr/local/lib/node_modules/npm /usr/local/lib/node_modules/npm
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm \
  && ln -s ../lib/node_modules/npm/bin/npx-cli.js /usr/local/bin/npx \
  && install -d -o node -g node /source /source/.tokenward
COPY --from=build --chown=1000:1000 /source /source
WORKDIR /source
USER 1000:1000
CMD ["node", "scripts/dev.js", "--host", "0.0.0.0"]

FROM python-base AS team
COPY --from=pruned-team /app /app
WORKDIR /app
USER 1000:1000
CMD ["node", "apps/team/dist/main.js"]

FROM node-base AS oauth-broker
# A new volume takes the owner of the folder that it is first mounted on, so deploy/secrets.js needs no root.
WORKDIR /volumes
RUN install -d -o node -g node keys postgres redis migrate controller team oauth-broker
COPY --from=pruned-oauth-broker /app /app
WORKDIR /app
USER 1000:1000
CMD ["node", "apps/oauth-broker/dist/main.js"]

FROM node-base AS controller
COPY --from=pruned-controller /app /app
WORKDIR /app
USER 1000:1000
EXPOSE 7400
CMD ["node", "apps/controller/dist/main.js"]
