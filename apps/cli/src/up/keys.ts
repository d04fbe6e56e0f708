import { randomBytes } from 'node:crypto';
import {
  closeSync,
  existsSync,
  fsyncSync,
  linkSync,
  mkdirSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { generateGrantKeys } from '@tokenward/signing';

export const randomKey = (): string => randomBytes(32).toString('base64');

/** A new value for every key that the three apps need, by the name of its setting. */
export function generateKeys(): Record<string, string> {
  const grant = generateGrantKeys();
  return {
    TOKENWARD_GRANT_PRIVATE_KEY: grant.privateKey,
    TOKENWARD_GRANT_PUBLIC_KEY: grant.publicKey,
    TOKENWARD_AUDIT_KEY: randomKey(),
    TOKENWARD_VAULT_KEY: randomKey(),
    TOKENWARD_TEAM_CONTROLLER_SECRET: randomKey(),
    TOKENWARD_TEAM_BROKER_SECRET: randomKey(),
    TOKENWARD_CONTROLLER_BROKER_SECRET: randomKey(),
  };
}

/** This process's environment, with the data folder's keys for those that it does not set. */
export function withKeys(folder: string): NodeJS.ProcessEnv {
  const keys = Object.entries(keysIn(folder)).filter(([name]) => !process.env[`${name}_FILE`]);
  return { ...Object.fromEntries(keys), ...process.env };
}

/** They are generated on first use. */
export function keysIn(folder: string): Record<string, string> {
  const file = join(folder, 'keys.json');
  if (!existsSync(file)) {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // A link appears whole or not at all, and never replaces keys that another start has just made.
    const draft = `${file}.${process.pid}`;
    writeFileSync(draft, JSON.stringify(generateKeys(), null, 2), { mode: 0o600, flush: true });
    try {
      linkSync(draft, file);
    } finally {
      rmSync(draft);
    }
  }
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch {
    // The parser's own message would quote the keys.
    throw new Error(`${file} cannot be read as JSON. Restore it from a backup.`);
  }
}

/** Whole or not at all, and on the disk before anything is sealed with a new key. */
export function replaceKeys(folder: string, keys: Record<string, string | undefined>): void {
  const file = join(folder, 'keys.json');
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, JSON.stringify(keys, null, 2), { mode: 0o600, flush: true });
  renameSync(draft, file);
  // Windows cannot flush a folder.
  if (process.platform === 'win32') return;
  const handle = openSync(folder, 'r');
  fsyncSync(handle);
  closeSync(handle);
}
