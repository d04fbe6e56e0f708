// node deploy/secrets.js FOLDER: makes FOLDER/keys/keys.json on first start, and on every start copies from it
// to FOLDER/SERVICE the secrets that this service needs. Each of those folders is a volume of its own.
import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, openSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parseArgs } from 'node:util';
import { generateGrantKeys } from '@tokenward/signing';

const HOLDERS = {
  POSTGRES_PASSWORD: ['postgres'],
  REDIS_PASSWORD: ['redis'],
  'redis.conf': ['redis'],
  CONTROLLER_DATABASE_PASSWORD: ['migrate'],
  BROKER_DATABASE_PASSWORD: ['migrate'],
  REDIS_URL: ['controller', 'team'],
  TOKENWARD_GRANT_PRIVATE_KEY: ['controller'],
  TOKENWARD_GRANT_PUBLIC_KEY: ['team', 'oauth-broker'],
  TOKENWARD_AUDIT_KEY: ['controller'],
  TOKENWARD_VAULT_KEY: ['oauth-broker'],
  TOKENWARD_VAULT_PREVIOUS_KEY: ['oauth-broker'],
  TOKENWARD_TEAM_CONTROLLER_SECRET: ['team', 'controller'],
  TOKENWARD_TEAM_BROKER_SECRET: ['team', 'oauth-broker'],
  TOKENWARD_CONTROLLER_BROKER_SECRET: ['controller', 'oauth-broker'],
};

const random = (encoding) => randomBytes(32).toString(encoding);

function generate() {
  const grant = generateGrantKeys();
  return {
    POSTGRES_PASSWORD: random('hex'),
    REDIS_PASSWORD: random('hex'),
    TOKENWARD_GRANT_PRIVATE_KEY: grant.privateKey,
    TOKENWARD_GRANT_PUBLIC_KEY: grant.publicKey,
    TOKENWARD_AUDIT_KEY: random('base64'),
    TOKENWARD_VAULT_KEY: random('base64'),
    TOKENWARD_TEAM_CONTROLLER_SECRET: random('base64'),
    TOKENWARD_TEAM_BROKER_SECRET: random('base64'),
    TOKENWARD_CONTROLLER_BROKER_SECRET: random('base64'),
  };
}

function writeWhole(file, text, mode) {
  writeFileSync(`${file}.draft`, text, { mode, flush: true });
  renameSync(`${file}.draft`, file);
  const folder = openSync(dirname(file), 'r');
  fsyncSync(folder);
  closeSync(folder);
}

function read(file) {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    // The parser's own message would quote the keys.
    throw new Error(`${file} cannot be read as JSON. Restore it from a backup.`);
  }
}

const {
  positionals: [folder],
  values: flags,
} = parseArgs({
  allowPositionals: true,
  options: { 'new-vault-key': { type: 'boolean' }, 'forget-previous-vault-key': { type: 'boolean' } },
});
const file = join(folder, 'keys', 'keys.json');
const keys = existsSync(file) ? read(file) : generate();
// The migration job sets these at every start, so unlike the rest they can be made at any time.
keys.CONTROLLER_DATABASE_PASSWORD ??= random('hex');
keys.BROKER_DATABASE_PASSWORD ??= random('hex');
if (flags['forget-previous-vault-key']) delete keys.TOKENWARD_VAULT_PREVIOUS_KEY;
if (flags['new-vault-key']) {
  if (keys.TOKENWARD_VAULT_PREVIOUS_KEY) throw new Error('A rotation is under way. Finish it first.');
  keys.TOKENWARD_VAULT_PREVIOUS_KEY = keys.TOKENWARD_VAULT_KEY;
  keys.TOKENWARD_VAULT_KEY = random('base64');
}
writeWhole(file, JSON.stringify(keys, null, 2), 0o600);

const secrets = {
  TOKENWARD_VAULT_PREVIOUS_KEY: '',
  ...keys,
  'redis.conf': `requirepass ${JSON.stringify(keys.REDIS_PASSWORD)}\n`,
  REDIS_URL: `redis://:${encodeURIComponent(keys.REDIS_PASSWORD)}@redis:6379`,
};

const missing = Object.keys(HOLDERS).find((name) => typeof secrets[name] !== 'string');
if (missing) throw new Error(`${file} has no ${missing}. Restore it from a backup.`);
for (const [name, services] of Object.entries(HOLDERS)) {
  // PostgreSQL and Redis run as other users. What keeps a file private is that no other service mounts its volume.
  for (const service of services) writeWhole(join(folder, service, name), secrets[name], 0o644);
}

const ROLES = {
  migrate: ['tokenward', keys.POSTGRES_PASSWORD],
  controller: ['tokenward_controller', keys.CONTROLLER_DATABASE_PASSWORD],
  'oauth-broker': ['tokenward_broker', keys.BROKER_DATABASE_PASSWORD],
};
for (const [service, [role, password]] of Object.entries(ROLES)) {
  const url = `postgresql://${role}:${encodeURIComponent(password)}@postgres:5432/tokenward`;
  writeWhole(join(folder, service, 'DATABASE_URL'), url, 0o644);
}
