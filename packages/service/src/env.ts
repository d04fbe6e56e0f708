import { readFileSync } from 'node:fs';
import { Secret } from '@tokenward/contracts';

const SHORTEST_KEY = 32;

/** Reads settings from the environment. Each method throws one line that names the setting and never its value. */
export class Env {
  constructor(private readonly variables: NodeJS.ProcessEnv) {}

  optional(name: string): string | undefined {
    return this.variables[name] || undefined;
  }

  text(name: string, fallback?: string): string {
    return this.optional(name) ?? fallback ?? refuse(name, 'is not set');
  }

  /** From `NAME`, or from the file that `NAME_FILE` names. */
  optionalSecret(name: string): Secret | undefined {
    const [value, file] = [this.optional(name), this.optional(`${name}_FILE`)];
    if (value && file) refuse(name, `and ${name}_FILE are both set`);
    if (!file) return value ? new Secret(value) : undefined;
    return new Secret(
      this.parsed(`${name}_FILE`, 'names a file that cannot be read', () =>
        readFileSync(file, 'utf8').trim(),
      ),
    );
  }

  secret(name: string): Secret {
    return this.optionalSecret(name) ?? refuse(name, `is not set, and neither is ${name}_FILE`);
  }

  /** A secret that signs or authenticates, and so must be too long to guess. */
  key(name: string): Secret {
    const key = this.secret(name);
    return key.reveal().length >= SHORTEST_KEY
      ? key
      : refuse(name, `must have at least ${SHORTEST_KEY} characters`);
  }

  /** A secret that `read` turns into a value or throws on. */
  secretAs<T>(name: string, expected: string, read: (value: string) => T): T {
    const value = this.secret(name).reveal();
    return this.parsed(name, `must be ${expected}`, () => read(value));
  }

  integer(name: string, fallback: number, least: number, most: number): number {
    const value = Number(this.optional(name) ?? fallback);
    const fits = Number.isInteger(value) && value >= least && value <= most;
    return fits ? value : refuse(name, `must be a whole number from ${least} to ${most}`);
  }

  oneOf<const T extends string>(name: string, values: readonly T[], fallback: T): T {
    const value = this.text(name, fallback);
    return values.find((known) => known === value) ?? refuse(name, `must be one of ${values.join(', ')}`);
  }

  flag(name: string): boolean {
    return this.oneOf(name, ['0', '1'], '0') === '1';
  }

  /** An http or https address with no path. */
  origin(name: string, fallback?: string): string {
    const url = URL.parse(this.text(name, fallback));
    const plain = url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`;
    return plain ? url.origin : refuse(name, 'must be an http or https address with no path');
  }

  /** A server's URL, which may hold a password. */
  serverUrl(name: string, schemes: readonly string[]): Secret {
    const url = this.secret(name);
    const known = schemes.some((scheme) => url.reveal().startsWith(`${scheme}://`));
    return known
      ? url
      : refuse(name, `must start with ${schemes.map((scheme) => `${scheme}://`).join(' or ')}`);
  }

  /** `TOKENWARD_HOST` and the named port. */
  address(port: string, fallback: number): Address {
    return { host: this.text('TOKENWARD_HOST', '127.0.0.1'), port: this.integer(port, fallback, 0, 65_535) };
  }

  databaseUrl(): Secret {
    return this.serverUrl('DATABASE_URL', ['postgresql', 'postgres']);
  }

  redis(): [url: Secret, prefix: string] {
    return [
      this.serverUrl('REDIS_URL', ['redis', 'rediss']),
      this.text('TOKENWARD_REDIS_PREFIX', 'tokenward'),
    ];
  }

  private parsed<T>(name: string, complaint: string, read: () => T): T {
    try {
      return read();
    } catch {
      return refuse(name, complaint);
    }
  }
}

export interface Address {
  host: string;
  port: number;
}

function refuse(name: string, complaint: string): never {
  throw new Error(`${name} ${complaint}.`);
}
