import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';
import { afterAll } from '@jest/globals';
import type { Files } from './client.js';
import { unless } from './needs.js';
import { BASE_ENV, CLI, until } from './processes.js';

export const withTerminal = unless(
  spawnSync('script', ['--version']).status === 0
    ? undefined
    : "needs util-linux's script for a pseudo-terminal",
);

/** Runs the CLI in a real pseudo-terminal, typing each answer once its prompt has appeared. */
export async function atTerminal(
  args: string[],
  env: NodeJS.ProcessEnv,
  dialogue: [prompt: string, keys: string][],
) {
  const command = [process.execPath, CLI, ...args]
    .map((word) => `'${word.replaceAll("'", `'\\''`)}'`)
    .join(' ');
  const child = spawn('script', ['-qec', `stty cols 200 rows 50; ${command}`, '/dev/null'], {
    env: { ...BASE_ENV, ...env },
  });
  const closed = once(child, 'close');
  let raw = '';
  child.stdout.setEncoding('utf8').on('data', (text) => (raw += text));
  const screen = () => stripVTControlCharacters(raw);
  let read = 0;
  for (const [prompt, keys] of dialogue) {
    await until(() => screen().includes(prompt, read) || child.exitCode !== null).catch(() => {
      child.kill();
      throw new Error(`"${prompt}" never appeared after: ${screen().slice(-1500)}`);
    });
    read = screen().length;
    if (child.exitCode === null) child.stdin.write(keys);
  }
  const [code] = await closed;
  return { code, screen: screen() };
}

/** Gives a function that writes files into a new folder. The folders go at the end of the suite. */
export function useFolders() {
  const root = mkdtempSync(join(tmpdir(), 'tw-'));
  afterAll(() => rmSync(root, { recursive: true }));
  return (files: Files = {}) => {
    const folder = mkdtempSync(join(root, 'p-'));
    for (const [path, data] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      writeFileSync(join(folder, path), data);
    }
    return folder;
  };
}
