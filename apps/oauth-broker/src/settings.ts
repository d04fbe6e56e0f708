import type { Env } from '@tokenward/service';
import { readPublicKey } from '@tokenward/signing';
import { Vault, vaultKey } from '@tokenward/signing';

export function readVault(env: Env): Vault {
  const read = (name: string): Buffer =>
    env.secretAs(name, '32 bytes in base64', (key) => vaultKey(Buffer.from(key, 'base64')).export());
  const previous = 'TOKENWARD_VAULT_PREVIOUS_KEY';
  // An empty file counts as no key, so a deployment can keep the file mounted between rotations.
  return new Vault(
    read('TOKENWARD_VAULT_KEY'),
    env.optionalSecret(previous)?.reveal() ? read(previous) : undefined,
  );
}

export function readSettings(env: Env) {
  const settings = {
    address: env.address('TOKENWARD_BROKER_PORT', 7402),
    databaseUrl: env.databaseUrl(),
    proxy: env.optional('HTTPS_PROXY'),
    vault: readVault(env),
    grantKey: env.secretAs('TOKENWARD_GRANT_PUBLIC_KEY', 'a public key in base64 DER', readPublicKey),
    teamSecret: env.key('TOKENWARD_TEAM_BROKER_SECRET'),
    controllerSecret: env.key('TOKENWARD_CONTROLLER_BROKER_SECRET'),
  };
  if (settings.teamSecret.reveal() === settings.controllerSecret.reveal()) {
    throw new Error('TOKENWARD_TEAM_BROKER_SECRET and TOKENWARD_CONTROLLER_BROKER_SECRET must differ.');
  }
  return settings;
}
