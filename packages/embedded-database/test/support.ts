import fs from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { jest } from '@jest/globals';
import pg from 'pg';

export const scratchFolder = () => fs.mkdtempSync(join(tmpdir(), 'embedded-database-'));
export const remove = (folder: string) => fs.rmSync(folder, { recursive: true });

export async function connect(url: string): Promise<pg.Client> {
  const client = new pg.Client(url).on('error', () => undefined);
  await client.connect();
  return client;
}

/** Runs `sql` on a connection of its own, and gives the first column of the last statement's rows. */
export async function query(url: string, sql: string): Promise<unknown[]> {
  const client = await connect(url);
  const results = await client.query({ text: sql, rowMode: 'array' }).finally(() => client.end());
  const last = [results].flat().at(-1);
  return last?.rows.map(([value]) => value) ?? [];
}

export async function until(condition: () => boolean | Promise<boolean>): Promise<void> {
  while (!(await condition())) await sleep(20);
}

/** Gives a function that tells the path of any file opened from now on, by its descriptor. */
export function watchOpenFiles(): (descriptor: number) => string {
  const paths = new Map<number, string>();
  const { openSync } = fs;
  jest.spyOn(fs, 'openSync').mockImplementation((path, ...rest) => {
    const descriptor = openSync(path, ...rest);
    paths.set(descriptor, String(path));
    return descriptor;
  });
  return (descriptor) => paths.get(descriptor) ?? '';
}
