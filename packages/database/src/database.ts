import { randomUUID } from 'node:crypto';
import { PrismaPg } from '@prisma/adapter-pg';
import type { AuditEvent } from '@tokenward/contracts';
import pg from 'pg';
import { Prisma, PrismaClient } from './generated/client.js';

const TRANSACTION_MS = 30_000;

export type Transaction = Prisma.TransactionClient;
/** Adds events to the change that is being made. They are stored if it commits, and only then. */
export type Audit = (...events: AuditEvent[]) => void;

/** The statement that puts events in the outbox, from which the Controller appends them to the audit log. */
export function intoOutbox(events: readonly AuditEvent[]): Prisma.Sql {
  const rows = events.map((event) => ({ ...event, details: JSON.stringify(event.details) }));
  return Prisma.sql`
    INSERT INTO outbox (id, workspace_id, type, at, operation_id, details)
    SELECT id, workspace_id, type, at, operation_id, details
    FROM json_populate_recordset(NULL::outbox, ${JSON.stringify(rows)}::json)`;
}

export class Database extends PrismaClient {
  /** Prisma's own connections, for libraries that take a pool. */
  readonly pool: pg.Pool;

  /** Its sessions have this in their name, so another process can tell whether this one is still there. */
  readonly instance: string;

  /**
   * A prepared statement, for the queries that every call makes: it costs much less CPU than Prisma. The values are
   * parameters, never part of the text. Its plan is made once, perhaps while a table is nearly empty, so write it
   * as lookups by equality that only the right index can serve.
   */
  readonly prepared: <Row extends object>(text: TemplateStringsArray, ...values: unknown[]) => Promise<Row[]>;

  constructor(url: string) {
    const instance = randomUUID();
    const pool = new pg.Pool({
      connectionString: url,
      application_name: `tokenward ${instance}`,
      // A process that freezes in a transaction would otherwise keep its locks from the other copies for good.
      idle_in_transaction_session_timeout: TRANSACTION_MS,
      max: 10,
      connectionTimeoutMillis: 10_000,
      idleTimeoutMillis: 60_000,
    });
    // The pool drops an idle connection that breaks, and the next query opens another.
    pool.on('error', () => undefined);
    super({
      adapter: new PrismaPg(pool, { disposeExternalPool: true }),
      errorFormat: 'minimal',
      transactionOptions: { maxWait: 10_000, timeout: TRANSACTION_MS },
    });
    this.pool = pool;
    this.instance = instance;

    const names = new Map<string, string>();
    this.prepared = async (parts, ...parameters) => {
      const { text, values } = Prisma.sql(parts, ...parameters);
      const name = names.get(text) ?? `prepared_${names.size}`;
      names.set(text, name);
      return (await pool.query({ name, text, values })).rows;
    };
  }

  /** A transaction that commits together with its audit events. */
  change<T>(work: (tx: Transaction, audit: Audit) => Promise<T>): Promise<T> {
    return this.$transaction(async (tx) => {
      const events: AuditEvent[] = [];
      const result = await work(tx, (...more) => void events.push(...more));
      if (events.length > 0) await tx.$executeRaw(intoOutbox(events));
      return result;
    });
  }

  /** Whether that instance is connected, and has asked nothing since `time`. One that has died is not connected. */
  async isSilent(instance: string, time: Date): Promise<boolean> {
    const [sessions] = await this.prepared<{ silent: boolean | null }>`
      SELECT max(query_start) < ${time} AS silent FROM pg_stat_activity
      WHERE application_name = ${`tokenward ${instance}`}`;
    return sessions?.silent === true;
  }

  /** Stores events that go with no change, such as a refusal. */
  async record(...events: AuditEvent[]): Promise<void> {
    if (events.length > 0) await this.prepared`${intoOutbox(events)}`;
  }
}
