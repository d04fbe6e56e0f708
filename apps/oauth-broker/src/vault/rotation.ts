import { Database, Prisma } from '@tokenward/database';
import type { Env } from '@tokenward/service';
import { clientPlace } from '../clients/clients.js';
import { registeredPlace } from '../clients/registered-clients.js';
import { connectionPlace } from '../connections/stored-tokens.js';
import { consentPlace } from '../consents/consents.js';
import { readVault } from '../settings.js';
import { storedInputPlace } from '../stored-inputs/stored-inputs.js';
import { totpPlace } from '../totp/totp.js';
import type { Place, Vault } from '@tokenward/signing';

const BATCH = 200;

type Row = Record<string, string>;
type SealedColumn = [table: string, key: string, column: string, place: (row: never) => Place];

const placeOfClient = ({ provider }: { provider: string }): Place => clientPlace(provider);

// A sealed value may move to a later table of this list during a rotation. In this order, it is not missed.
const SEALED: SealedColumn[] = [
  ['oauth_clients', 'provider', 'sealed_secret', placeOfClient],
  ['retired_clients', 'id', 'sealed_secret', placeOfClient],
  ['registered_clients', 'id', 'sealed_client', registeredPlace],
  ['consents', 'state_hash', 'sealed_verifier', consentPlace],
  ['connections', 'id', 'sealed_tokens', connectionPlace],
  ['revocations', 'id', 'sealed_tokens', connectionPlace],
  ['stored_inputs', 'id', 'sealed_value', storedInputPlace],
  ['totps', 'person_id', 'sealed_pending', totpPlace],
  ['totps', 'person_id', 'sealed_secret', totpPlace],
];

/**
 * Seals every value again with the current key, while brokers run. Each row is its own update, so a run that is
 * cut short is finished by the next. It throws unless the previous key is no longer needed.
 */
export async function rotateVault(env: Env): Promise<string> {
  const vault = readVault(env);
  const db = new Database(env.databaseUrl().reveal());
  try {
    let resealed = 0;
    const unopened: string[] = [];
    for (const column of SEALED) resealed += await reseal(db, vault, column, unopened);
    const done = `Values sealed again: ${resealed}.`;
    if (unopened.length > 0) {
      throw new Error(
        `${done} Neither TOKENWARD_VAULT_KEY nor TOKENWARD_VAULT_PREVIOUS_KEY opens ${unopened.length} more:\n${unopened.slice(0, 20).join('\n')}`,
      );
    }
    if ((await keyIdsInUse(db)).some((id) => id !== vault.keyId))
      throw new Error(`${done} A broker still seals with another key. Give it this one, and run this again.`);
    return `${done} Every value is sealed with key ${vault.keyId}.`;
  } finally {
    await db.$disconnect();
  }
}

export async function keyIdsInUse(db: Database): Promise<string[]> {
  const selects = SEALED.map(
    ([table, , column]) =>
      `SELECT split_part(${column}, '.', 1) AS id FROM ${table} WHERE ${column} IS NOT NULL`,
  );
  const rows = await db.$queryRaw<{ id: string }[]>`${Prisma.raw(selects.join(' UNION '))}`;
  return rows.map(({ id }) => id);
}

async function reseal(db: Database, vault: Vault, sealed: SealedColumn, unopened: string[]): Promise<number> {
  const [table, key, column] = [Prisma.raw(sealed[0]), Prisma.raw(sealed[1]), Prisma.raw(sealed[2])];
  let resealed = 0;
  let rows: (Row & { position: string; old: string })[] = [];
  do {
    const last = rows.at(-1)?.position;
    rows = await db.$queryRaw`
      SELECT *, ${key} AS position, ${column} AS old FROM ${table}
      WHERE split_part(${column}, '.', 1) <> ${vault.keyId} ${last ? Prisma.sql`AND ${key} > ${last}` : Prisma.empty}
      ORDER BY ${key} LIMIT ${BATCH}`;
    for (const row of rows) {
      const place = sealed[3](row as never);
      let fresh: string;
      try {
        fresh = vault.seal(place, vault.open(place, row.old));
      } catch {
        unopened.push(`  ${sealed[0]} ${row.position}`);
        continue;
      }
      // Only over the value that was read: a refresh may have stored the one token that still works.
      resealed += await db.$executeRaw`
        UPDATE ${table} SET ${column} = ${fresh} WHERE ${key} = ${row.position} AND ${column} = ${row.old}`;
    }
  } while (rows.length === BATCH);
  return resealed;
}
