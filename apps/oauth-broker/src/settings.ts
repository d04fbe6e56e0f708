import type { Env } from '@tokenward/service';
import { readPublicKey } from '@tokenward/signing';
import { Vault } from './vault/vault.js';

export function readSettings(env: Env) {
  const settings = {
    address: env.address('TOKENWARD_BROKER_PORT', 7402),
    databaseUrl: env.databaseUrl(),
    proxy: env.optional('HTTPS_PROXY'),
    vault: env.secretAs(
      'TOKENWARD_VAULT_KEY',
      '32 bytes in base64',
      (key) => new Vault(Buffer.from(key, 'base64')),
    ),
    grantKey: env.secretAs('TOKENWARD_GRANT_PUBLIC_KEY', 'a public key in base64 DER', readPublicKey),
    teamSecret: env.key('TOKENWARD_TEAM_BROKER_SECRET'),
    controllerSecret: env.key('TOKENWARD_CONTROLLER_BROKER_SECRET'),
  };
  if (settings.teamSecret.reveal() === settings.controllerSecret.reveal()) {
    throw new Error('TOKENWARD_TEAM_BROKER_SECRET and TOKENWARD_CONTROLLER_BROKER_SECRET must differ.');
  }
  return settings;
}
