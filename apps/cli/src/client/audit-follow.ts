import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import type { AuditEntry } from '@tokenward/api';
import { parsePosition, type Position } from '../audit-position.js';
import { Exit, oneLine, stdout, toJson } from '../terminal.js';
import { dataOf, hasCode } from './api.js';
import { type LogOptions, logOf, rowOf } from './audit.js';
import { retry } from './retry.js';

type Options = LogOptions & { cursor?: string; cursorFile?: string };

function parseCursor(text: string, source: string): Position {
  const cursor = parsePosition(text);
  if (!cursor) throw new Exit(2, `${source} must hold an event's sequence number, or SEQUENCE:HASH.`);
  return cursor;
}

function firstCursor({ cursor = '0', cursorFile: file }: Options): Position {
  if (file === undefined || !existsSync(file)) return parseCursor(cursor, '--cursor');
  try {
    return parseCursor(readFileSync(file, 'utf8'), file);
  } catch (error) {
    throw error instanceof Exit ? error : new Exit(1, `Cannot read ${file}: ${(error as Error).message}`);
  }
}

function diverged({ sequence }: Position, { installation, cursorFile }: Options): Exit {
  const filter = installation ? '--installation --type installation.restored' : '--type workspace.restored';
  const mend = cursorFile === undefined ? 'give it as --cursor' : `write it to ${cursorFile}`;
  return new Exit(
    1,
    `The log does not hold event ${sequence} as it was last read: the database was restored, or this is another log.\n` +
      `After a restore, find its event with \`tokenward audit list ${filter}\`, take the number before that event's, and ${mend}.`,
  );
}

/** The cursor is saved after its events are written, so a crash may repeat an event but loses none. */
export async function followAudit(options: Options): Promise<never> {
  stdout.taken = true;
  const { api, path, log } = logOf(options);
  const { cursorFile, json } = options;
  let cursor = firstCursor(options);

  async function after(sequence: number, limit: number, seconds: number): Promise<AuditEntry[]> {
    const query = { cursor: String(sequence), limit: String(limit) };
    const params = { path, query, header: { Prefer: `wait=${seconds}` } };
    const signal = AbortSignal.timeout((seconds + 30) * 1000);
    return (await dataOf(api.GET(log, { params, signal }))).items;
  }

  /** Gives nothing if the log does not go on from the cursor. */
  async function read(seconds: number): Promise<AuditEntry[] | undefined> {
    try {
      const entries = await after(cursor.sequence, 1000, seconds);
      if (cursor.hash === undefined) return entries;
      // After every read, as a restore may fall between two requests and so show no outage.
      const [last] = await after(cursor.sequence - 1, 1, 0);
      return last?.hash === cursor.hash ? entries : undefined;
    } catch (error) {
      if (hasCode(error, 'invalid_request') && error.problem.pointer === '/cursor') return undefined;
      throw error;
    }
  }

  // Only the first read is not tried again, so that a wrong address is said at once.
  for (let entries = await read(0); entries; entries = await retry(() => read(30))) {
    const last = entries.at(-1);
    if (!last) continue;
    const lines = entries.map((entry) => `${json ? toJson(entry) : oneLine(rowOf(entry).join('  '))}\n`);
    await new Promise((resolve, reject) =>
      process.stdout.write(lines.join(''), (error) => (error ? reject(error) : resolve(null))),
    );
    cursor = last;
    if (cursorFile === undefined) continue;
    writeFileSync(`${cursorFile}.new`, `${last.sequence}:${last.hash}\n`, { flush: true });
    renameSync(`${cursorFile}.new`, cursorFile);
  }
  throw diverged(cursor, options);
}
