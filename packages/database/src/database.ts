import { PrismaPg } from '@prisma/adapter-pg';
import pg from 'pg';
import { PrismaClient } from './generated/client.js';

export class Database extends PrismaClient {
  /**
   * A prepared statement on Prisma's own connections, for the few queries that every call makes: it costs much less
   * CPU. The values are parameters, never part of the text. Its plan is made once, perhaps while a table is nearly
   * empty, so write it as lookups by equality that only the right index can serve.
   */
  readonly prepared: <Row extends object>(text: TemplateStringsArray, ...values: unknown[]) => Promise<Row[]>;

  constructor(url: string) {
    const pool = new pg.Pool({
      connectionString: url,
      max: 10,
      connectionTimeoutMillis: 10_000,
      idleTimeoutMillis: 60_000,
    });
    // The pool drops an idle connection that breaks, and the next query opens another.
    pool.on('error', () => undefined);
    super({ adapter: new PrismaPg(pool, { disposeExternalPool: true }), errorFormat: 'minimal' });

    const statements = new Map<TemplateStringsArray, { name: string; text: string }>();
    this.prepared = async (parts, ...values) => {
      let statement = statements.get(parts);
      if (!statement) {
        statement = {
          name: `prepared_${statements.size}`,
          text: parts.reduce((text, part, index) => `${text}$${index}${part}`),
        };
        statements.set(parts, statement);
      }
      return (await pool.query({ ...statement, values })).rows;
    };
  }
}
