import { once } from 'node:events';
import { afterAll, beforeAll, beforeEach, describe, expect, it } from '@jest/globals';
import pg from 'pg';
import { connect, remove, scratchFolder } from '../test/support.js';
import { vacuum } from './chores.js';
import { type EmbeddedDatabase, startEmbeddedDatabase } from './index.js';

const folder = scratchFolder();
let database: EmbeddedDatabase;
let pool: pg.Pool;

beforeAll(async () => {
  database = await startEmbeddedDatabase(folder);
  pool = new pg.Pool({ connectionString: database.url, max: 8 });
  await pool.query('CREATE TABLE item (id int PRIMARY KEY)');
});
beforeEach(() => pool.query('DELETE FROM item'));
afterAll(async () => {
  await pool.end();
  await database.close();
  remove(folder);
});

const times = <T>(length: number, make: (n: number) => T) => Array.from({ length }, (_, n) => make(n));
const ids = async () => (await pool.query('SELECT id FROM item ORDER BY id')).rows.map(({ id }) => id);

it('gives back the space of deleted rows when it is vacuumed', async () => {
  const size = async () => Number((await pool.query("SELECT pg_relation_size('item') AS size")).rows[0].size);
  await pool.query('INSERT INTO item SELECT generate_series(1, 5000); DELETE FROM item');
  expect(await size()).toBeGreaterThan(100_000);
  await vacuum(database.url);
  expect(await size()).toBe(0);
});

describe('clients that share the session', () => {
  it('are told the truth about duplicate inserts', async () => {
    const insert = (n: number) => pool.query('INSERT INTO item VALUES ($1)', [n % 40]);
    const outcomes = await Promise.all(
      times(300, (n) =>
        insert(n).then(
          ({ rowCount }) => rowCount,
          ({ code }) => code,
        ),
      ),
    );
    expect(outcomes.filter((outcome) => outcome === 1)).toHaveLength(40);
    expect(outcomes.filter((outcome) => outcome === '23505')).toHaveLength(260);
  });

  it("stay out of each other's transactions", async () => {
    await Promise.all(
      times(40, async (n) => {
        const client = await pool.connect();
        await client.query('BEGIN');
        await client.query('INSERT INTO item VALUES ($1)', [n]);
        if (n % 4 === 1) await expect(client.query('SELECT 1 / $1', [0])).rejects.toThrow('division by zero');
        await client.query(n % 2 ? 'ROLLBACK' : 'COMMIT');
        client.release();
      }),
    );
    expect(await ids()).toEqual(times(20, (n) => n * 2));
  });

  it('get their own answers around errors in parsing, binding and running', async () => {
    const queries = [
      ['SELEC $1', 1, '42601'],
      ['SELECT $1::int AS n', 'x', '22P02'],
      ['SELECT 1 / $1 AS n', 0, '22012'],
      ['SELECT $1::int AS n', 7, 7],
    ] as const;
    await Promise.all(
      times(200, async (n) => {
        const [text, value, expected] = queries[n % 4]!;
        expect(
          await pool.query(text, [value]).then(
            ({ rows }) => rows[0].n,
            ({ code }) => code,
          ),
        ).toBe(expected);
      }),
    );
  });

  it('may give one name to different statements, which end with their client', async () => {
    await Promise.all(
      times(4, async (n) => {
        const client = await connect(database.url);
        for (const value of [10, 20]) {
          const { rows } = await client.query({
            name: 'same',
            text: `SELECT $1 + ${n} AS sum`,
            values: [value],
          });
          expect(rows).toEqual([{ sum: value + n }]);
        }
        // Holding the session makes the next query wait until the server has seen this client go.
        await client.query('BEGIN');
        await client.end();
      }),
    );
    expect((await pool.query('SELECT name FROM pg_prepared_statements')).rows).toEqual([]);
  });

  it('send and receive values of several megabytes', async () => {
    const text = 'é'.repeat(2_000_000);
    expect((await pool.query('SELECT $1::text AS text', [text])).rows[0].text === text).toBe(true);
  });

  it.each<[string, (client: pg.Client) => Promise<unknown>]>([
    ['an open transaction', (client) => client.query('BEGIN; INSERT INTO item VALUES (1)')],
    [
      'a failed transaction',
      (client) => client.query('BEGIN; INSERT INTO item VALUES (1), (1)').catch(String),
    ],
    [
      'a statement that ran but was never synced',
      async ({ connection }) => {
        connection.removeAllListeners('commandComplete');
        connection.parse({ name: '', text: 'INSERT INTO item VALUES (1)', types: [] }, true);
        connection.bind({}, true);
        connection.execute({}, true);
        connection.flush();
        await once(connection, 'commandComplete');
      },
    ],
  ])('are rolled back when they drop during %s', async (_, begin) => {
    const client = await connect(database.url);
    await begin(client);
    const waiting = pool.query('INSERT INTO item VALUES (2)');
    client.connection.stream.destroy();
    await waiting;
    expect(await ids()).toEqual([2]);
  });

  it('outlive one that makes the engine stop', async () => {
    await pool.query('INSERT INTO item VALUES (1)');
    await expect(pool.query('COPY item FROM STDIN')).rejects.toMatchObject({ code: '57P03' });
    expect(await ids()).toEqual([1]);
  });
});
