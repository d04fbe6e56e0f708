import type { Secret } from '@tokenward/contracts';
import type { SandboxOptions } from '@tokenward/sandbox';
import type { Address, Env } from '@tokenward/service';
import { type PublicGrantKey, readPublicKey } from '@tokenward/signing';

export class Settings {
  /** Team listens only for health checks. */
  readonly address: Address;
  readonly controllerUrl: string;
  readonly controllerSecret: Secret;
  readonly brokerUrl: string;
  readonly brokerSecret: Secret;
  readonly grantKey: PublicGrantKey;
  readonly proxy: string | undefined;
  readonly concurrency: number;
  /** Of the temporary folder, for Assistants that are ready to run. */
  readonly cacheBytes: number;
  readonly sandbox: SandboxOptions;

  constructor(env: Env, grantKey?: PublicGrantKey) {
    this.address = env.address('TOKENWARD_TEAM_PORT', 7403);
    this.controllerUrl = env.origin('TOKENWARD_DOOR_URL');
    this.controllerSecret = env.key('TOKENWARD_TEAM_CONTROLLER_SECRET');
    this.brokerUrl = env.origin('TOKENWARD_BROKER_URL');
    this.brokerSecret = env.key('TOKENWARD_TEAM_BROKER_SECRET');
    this.grantKey =
      grantKey ??
      env.secretAs('TOKENWARD_GRANT_PUBLIC_KEY', 'an Ed25519 public key in base64 SPKI', readPublicKey);
    this.proxy = env.optional('HTTPS_PROXY');
    this.concurrency = env.integer('TOKENWARD_TEAM_CONCURRENCY', 16, 1, 256);
    this.cacheBytes = env.integer('TOKENWARD_TEAM_CACHE_MIB', 4096, 512, 2 ** 20) * 2 ** 20;
    this.sandbox = sandboxSettings(env);
  }
}

export function sandboxSettings(env: Env): SandboxOptions {
  return {
    python: env.optional('TOKENWARD_PYTHON'),
    unconfinedPython: env.flag('TOKENWARD_UNCONFINED_PYTHON'),
  };
}
