import type { World } from '../tests/support/installation.js';

export interface Size {
  people: number;
  operations: number;
}

/** Each person has a connection to each of them. */
export const PERSONAL = ['zones-1', 'zones-2', 'zones-3', 'zones-4', 'zones-5'];

/** Inserts copies of the one row that `from` gives as `r`, each with some columns changed. */
const copy = (table: string, from: string, changes: string): string => `
  INSERT INTO ${table} SELECT c.* FROM ${from}, jsonb_populate_record(r, jsonb_build_object(${changes})) c`;

/**
 * Grows an installation with copies of its real rows: a person, a key, a connection, and the operation `model` with its
 * events. The people who are there already get their share of the operations, of which one in five is on a shared
 * account. The events' sequence numbers are negative, which leaves the chain's head alone.
 */
export async function grow(world: World, model: string, { people, operations }: Size): Promise<void> {
  const email = `'person-' || n || '@example.com'`;
  await world.sql(`
    ${copy('people', `(SELECT r FROM people r LIMIT 1) t, generate_series((SELECT count(*) + 1 FROM people), ${people}) n`, `'id', gen_random_uuid(), 'email', ${email}, 'operator', false`)};
    INSERT INTO memberships (workspace_id, person_id, role) SELECT 'default', id, 'user' FROM people ON CONFLICT DO NOTHING;
    ${copy('agent_keys', `(SELECT r FROM agent_keys r LIMIT 1) t, people p`, `'id', gen_random_uuid(), 'key_hash', p.id, 'owner_id', p.id, 'created_at', clock_timestamp()`)}
      WHERE p.id NOT IN (SELECT owner_id FROM agent_keys);
    ${copy('connections', `(SELECT r FROM connections r LIMIT 1) t, people p, unnest(ARRAY['${PERSONAL.join("','")}']) a`, `'id', gen_random_uuid(), 'assistant', a, 'owner_id', p.id, 'connected_by', p.id, 'connected_at', clock_timestamp(), 'check_at', null`)}
      ON CONFLICT DO NOTHING;
    INSERT INTO audit_names SELECT workspace_id, id, name FROM agent_keys UNION ALL SELECT 'default', id, email FROM people
      ON CONFLICT DO NOTHING;

    CREATE TEMP TABLE calls AS
      SELECT n, gen_random_uuid() AS id, k.id AS key, owner_id AS person, (n / ${people}) % 5 <> n % 5 AS personal,
        now() - n * interval '1 s' AS at
      FROM generate_series(1, ${operations}) n
      JOIN (SELECT id, owner_id, row_number() OVER () - 1 AS place FROM agent_keys) k ON place = n % ${people} ORDER BY n DESC;
    INSERT INTO operations (id, workspace_id, caller_id, caller_kind, caller_name, person_id, personal, assistant, digest,
        action, input, status, attempt, attempt_ends_at, result, created_at)
      SELECT c.id, workspace_id, key, caller_kind, caller_name, person, c.personal, assistant, digest,
        action, input, status, attempt, attempt_ends_at, result, at
      FROM calls c, operations o WHERE o.id = '${model}';
    INSERT INTO operation_credentials SELECT id, 'connection', 'cloudflare', gen_random_uuid(), personal FROM calls;
    INSERT INTO audit_events (workspace_id, sequence, id, type, at, operation_id, details, hash, mac, actor, personal)
      SELECT workspace_id, place - 10 * n, gen_random_uuid(), type, c.at, c.id, details, hash, mac,
        CASE WHEN actor IS NOT NULL THEN key END, CASE WHEN c.personal THEN person::text ELSE '' END
      FROM calls c, (SELECT *, row_number() OVER (ORDER BY sequence) AS place FROM audit_events WHERE operation_id = '${model}') e`);
  // A database that grew to this size over time would have had both.
  await world.sql('VACUUM ANALYZE');
  await world.sql('CHECKPOINT');
}
