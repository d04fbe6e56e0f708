import { mkdtemp, readFile, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect } from '@jest/globals';
import { CLI, inRepo, runToEnd } from '../support/processes.js';

const TSC = inRepo('node_modules/typescript/bin/tsc');

/** A folder outside the repository for the enclosing suite. It gives paths inside itself. */
export function useFolder(): (...path: string[]) => string {
  let root: string;
  beforeAll(async () => void (root = await mkdtemp(join(tmpdir(), 'tw-creator-'))));
  afterAll(() => rm(root, { recursive: true, force: true }));
  return (...path) => join(root, ...path);
}

export const tokenward = (cwd: string, args: string[], env = {}, stdin = '') =>
  runToEnd([CLI, ...args], env, cwd, stdin);

/** The stdout of a command that must succeed. */
export async function ok(command: ReturnType<typeof runToEnd>): Promise<string> {
  const run = await command;
  if (run.code !== 0) throw new Error(`It exited with ${run.code}:\n${run.stdout}${run.stderr}`);
  return run.stdout;
}

export const typecheck = (project: string, config = '.') => runToEnd([TSC, '-p', config], {}, project);

/** Runs a project's own `test` script on this repository's Jest, and gives the number of tests that passed. */
export async function npmTest(project: string): Promise<number> {
  await symlink(inRepo('node_modules'), join(project, 'node_modules'));
  await ok(typecheck(project, 'tests'));
  const { scripts } = JSON.parse(await readFile(join(project, 'package.json'), 'utf8'));
  const [program, ...args] = scripts.test.split(' ');
  expect(program).toBe('node');
  return JSON.parse(await ok(runToEnd([...args, '--json', '-i'], {}, project))).numPassedTests;
}
