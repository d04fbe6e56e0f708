import pg from 'pg';

const SEALED =
  'oauth_clients, retired_clients, registered_clients, scope_switches, consents, connections, revocations, stored_inputs, totps, stored_providers';

/** What each app may do. The audit log can only be added to, and only the broker can store a credential. */
const GRANTS = {
  controller: (role: string) => `
    GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO ${role};
    REVOKE ALL ON audit_events, audit_heads, _prisma_migrations, ${SEALED} FROM ${role};
    GRANT SELECT, INSERT ON audit_events TO ${role};
    GRANT SELECT, INSERT, UPDATE ON audit_heads TO ${role};
    GRANT SELECT ON _prisma_migrations, ${SEALED} TO ${role};
    GRANT DELETE ON stored_inputs, totps TO ${role}`,
  broker: (role: string) => `
    GRANT SELECT, INSERT, UPDATE, DELETE ON ${SEALED} TO ${role};
    GRANT SELECT (id, email) ON people TO ${role};
    GRANT SELECT, UPDATE (installed_at) ON assistants TO ${role}; -- A row lock needs the right to update a column.
    GRANT SELECT, UPDATE (mail) ON memberships TO ${role};
    GRANT INSERT ON outbox TO ${role}`,
};

/** Makes the roles `DATABASE_controller` and `DATABASE_broker`, or brings them up to date. It follows the migrations. */
export async function setUpRoles(url: string, passwords: Record<keyof typeof GRANTS, string>): Promise<void> {
  const client = new pg.Client(url);
  await client.connect();
  try {
    await client.query('BEGIN');
    for (const app of ['controller', 'broker'] as const) {
      const name = `${client.database}_${app}`;
      const role = pg.escapeIdentifier(name);
      const { rowCount } = await client.query('SELECT FROM pg_roles WHERE rolname = $1', [name]);
      await client.query(`
        ${rowCount ? 'ALTER' : 'CREATE'} ROLE ${role} LOGIN PASSWORD ${pg.escapeLiteral(passwords[app])};
        REVOKE ALL ON ALL TABLES IN SCHEMA public FROM ${role};
        GRANT USAGE ON SCHEMA public TO ${role};
        GRANT USAGE ON ALL SEQUENCES IN SCHEMA public TO ${role};
        ${GRANTS[app](role)}`);
    }
    await client.query('COMMIT');
  } finally {
    await client.end();
  }
}
