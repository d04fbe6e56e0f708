import { type Catalog, LiveCatalog, loadCatalog } from '@tokenward/catalog';
import { MOST_DECLARED, type Secret } from '@tokenward/contracts';
import type { Address, Env } from '@tokenward/service';
import { type PrivateGrantKey, readPrivateKey } from '@tokenward/signing';
import { type OidcSettings, oidcSettings } from './oidc-settings.js';

export const signingKey = (env: Env): PrivateGrantKey =>
  env.secretAs('TOKENWARD_GRANT_PRIVATE_KEY', 'an Ed25519 key in base64 PKCS #8', readPrivateKey);

export class Settings {
  readonly address: Address;
  /** Of the internal API that Team calls. */
  readonly internalAddress: Address;
  readonly publicUrl: string;
  /** Addresses or ranges, comma-separated, whose `X-Forwarded-For` is believed. */
  readonly trustedProxies: string | undefined;
  readonly providers: LiveCatalog;
  readonly databaseUrl: Secret;
  readonly brokerUrl: string;
  readonly grantKey: PrivateGrantKey;
  readonly auditKey: Secret;
  readonly teamSecret: Secret;
  readonly brokerSecret: Secret;
  readonly owner: { email: string; password: Secret } | undefined;
  readonly oidc: OidcSettings | undefined;
  /** For webhooks and the OpenID provider. */
  readonly proxy: string | undefined;
  readonly mail: { server: Secret; from: string } | undefined;
  /** No attempt takes longer, whatever its Action declares. */
  readonly attemptMs: number;
  /** How long a question, and a plan, waits for a person. */
  readonly requestMs: number;
  readonly planMs: number;
  /** Operations that one key or person may have queued, running or waiting. */
  readonly queueLimit: number;
  /** How long an operation is kept after it has ended; 0 is for ever. */
  readonly retentionDays: number;

  constructor(env: Env, grantKey = signingKey(env)) {
    this.address = env.address('TOKENWARD_PORT', 7400);
    this.internalAddress = env.address('TOKENWARD_DOOR_PORT', 7401);
    this.publicUrl = env.origin('TOKENWARD_PUBLIC_URL', `http://localhost:${this.address.port}`);
    this.trustedProxies = env.optional('TOKENWARD_TRUSTED_PROXIES');
    this.providers = new LiveCatalog(
      loadCatalog(env.optional('TOKENWARD_PROVIDERS_DIR'), env.optional('TOKENWARD_PRIVATE_HOSTS')),
    );
    this.databaseUrl = env.databaseUrl();
    this.brokerUrl = env.origin('TOKENWARD_BROKER_URL');
    this.grantKey = grantKey;
    this.auditKey = env.key('TOKENWARD_AUDIT_KEY');
    this.teamSecret = env.key('TOKENWARD_TEAM_CONTROLLER_SECRET');
    this.brokerSecret = env.key('TOKENWARD_CONTROLLER_BROKER_SECRET');
    this.owner =
      env.optional('TOKENWARD_OWNER_EMAIL') || env.optionalSecret('TOKENWARD_OWNER_PASSWORD')
        ? { email: env.text('TOKENWARD_OWNER_EMAIL'), password: env.secret('TOKENWARD_OWNER_PASSWORD') }
        : undefined;
    this.oidc = oidcSettings(env);
    this.proxy = env.optional('HTTPS_PROXY');
    this.mail = env.optionalSecret('TOKENWARD_SMTP_URL') && {
      server: env.serverUrl('TOKENWARD_SMTP_URL', ['smtp', 'smtps']),
      from: env.text('TOKENWARD_MAIL_FROM'),
    };
    if (this.mail && !URL.canParse(this.mail.server.reveal()))
      throw new Error('TOKENWARD_SMTP_URL must be a URL. Percent-encode the user name and the password.');
    const longest = MOST_DECLARED.seconds;
    this.attemptMs = env.integer('TOKENWARD_ATTEMPT_SECONDS', longest, 1, longest) * 1000;
    this.requestMs = env.integer('TOKENWARD_REQUEST_SECONDS', 300, 1, 7_200) * 1000;
    this.planMs = env.integer('TOKENWARD_PLAN_SECONDS', 86_400, 1, 7 * 86_400) * 1000;
    this.queueLimit = env.integer('TOKENWARD_QUEUE_LIMIT', 500, 1, 1_000_000);
    this.retentionDays = env.integer('TOKENWARD_RETENTION_DAYS', 30, 0, 36_500);
  }

  get catalog(): Catalog {
    return this.providers.current;
  }
}
