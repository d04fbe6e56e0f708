import { Injectable } from '@nestjs/common';
import { SHARED } from '@tokenward/contracts';
import { Database, Prisma } from '@tokenward/database';
import { containing, timeAndId } from '../platform/filters.js';
import { type Caller, may, type Page, pageBy } from '../platform/http/index.js';
import type { Connection, ConnectionsQuery } from './connections.schema.js';

const { sql, raw, join } = Prisma;

const TABLES = {
  connections: `'integration' AS kind, provider AS name, account_name AS account, client_id IS NULL AS pasted, broken, connected_at`,
  stored_inputs: `'stored_input' AS kind, name, NULL::text AS account, true AS pasted, false AS broken, created_at AS connected_at`,
};

/** Whose credentials a person may know of. For an owner there is no limit. */
export function ownersSeenBy(caller: Caller): string[] | undefined {
  if (may(caller, 'workspace.oversee')) return undefined;
  return may(caller, 'workspace.read') ? [caller.id, SHARED] : [caller.id];
}

/** A workspace's connections and Stored Inputs, as one list. */
@Injectable()
export class ConnectionList {
  constructor(private readonly db: Database) {}

  list(
    caller: Caller,
    { assistant, person, mode, q, ...query }: ConnectionsQuery,
  ): Promise<Page<Connection>> {
    const [owners, text] = [ownersSeenBy(caller), containing(q).contains];
    const read = async (after?: string, take?: number): Promise<Connection[]> => {
      const last = timeAndId(after);
      const conditions = [
        sql`workspace_id = ${caller.workspace}`,
        owners && sql`owner_id = ANY(${owners})`,
        assistant && sql`assistant = ${assistant}`,
        person && sql`connected_by = ${person}::uuid`,
        mode && sql`owner_id ${raw(mode === 'shared' ? '=' : '<>')} ${SHARED}`,
        text && sql`concat_ws(' ', assistant, name, account, email) ILIKE ${`%${text}%`}`,
        last &&
          sql`connected_at >= ${last.created_at} AND (connected_at, id) > (${last.created_at}, ${last.id}::uuid)`,
      ].flatMap((condition) => condition || []);
      // Each table gives its own first rows, by its index.
      const firsts = Object.entries(TABLES).map(
        ([table, columns]) => sql`(
          SELECT * FROM (SELECT id, workspace_id, assistant, owner_id, connected_by, ${raw(columns)},
                           (SELECT email FROM people WHERE id = connected_by) FROM ${raw(table)}) t
          WHERE ${join(conditions, ' AND ')} ORDER BY connected_at, id LIMIT ${take ?? null})`,
      );
      const rows = await this.db.$queryRaw<Row[]>`
        ${join(firsts, ' UNION ALL ')} ORDER BY connected_at, id LIMIT ${take ?? null}`;
      return rows.map(
        ({ id, kind, assistant, name, owner_id, account, email, pasted, broken, connected_at }) => ({
          ...{ id, kind, assistant, name, account, connected_by: email, pasted, broken },
          mode: owner_id === SHARED ? 'shared' : 'personal',
          connected_at: connected_at.toISOString(),
        }),
      );
    };
    return pageBy(query, read, ({ connected_at, id }) => connected_at + id);
  }
}

type Row = Omit<Connection, 'connected_at'> & { owner_id: string; email: string | null; connected_at: Date };
