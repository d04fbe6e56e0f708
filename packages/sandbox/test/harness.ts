import { afterAll, describe, expect, test } from '@jest/globals';
import type { Answer, ProjectFiles, RunOutcome } from '@tokenward/contracts';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { setTimeout } from 'node:timers/promises';
import { type Program, Sandbox, type SandboxOptions } from '../src/index.js';
import { attemptWith, type Overrides } from './team.js';

export { OPERATION_ID, type Overrides, reply } from './team.js';

export const python = process.env.TOKENWARD_PYTHON ?? 'python3';

const probe = new Sandbox({ python });
const status = await probe.status('python');
await probe.close();

/** Skips with the reason where Python cannot be confined, except in CI. */
export function describeConfined(title: string, body: () => void): void {
  if (status.available || process.env.CI) describe(title, body);
  else describe.skip(`${title} (${status.reason})`, body);
}

/** A sandbox that closes after the enclosing tests. */
export function useSandbox(options: SandboxOptions = {}): Sandbox {
  const sandbox = new Sandbox({ python, ...options });
  afterAll(() => sandbox.close());
  return sandbox;
}

export function project(files: Record<string, string>): ProjectFiles {
  return new Map(Object.entries(files).map(([path, text]) => [path, Buffer.from(text)]));
}

export interface Shape {
  parameters?: string;
  declares?: string;
  /** Code at the top of the module. */
  top?: string;
  files?: Record<string, string>;
}

/** A project whose Action `try-it` has this body. */
export function pythonAction(body: string, { parameters = '', declares = '', top = '', files }: Shape = {}) {
  const lines = body.split('\n').filter((line) => line.trim());
  const margin = Math.min(...lines.map((line) => line.search(/\S/)));
  const source = [
    'import json, os, sys, time',
    'from shimpz import *',
    top,
    `@action(description="Try it.", ${declares})`,
    `async def run(${parameters && `${parameters}, `}*, ctx: Context):`,
    ...lines.map((line) => `    ${line.slice(margin)}`),
  ];
  return project({ 'actions/try_it.py': source.join('\n'), ...files });
}

/** A project whose Action `try-it` has this body, which starts on line 4. */
export function typescriptAction(body: string, { declares = '', top = '', files }: Shape = {}) {
  const source = [
    "import { action, dnsName, domain, identifier, integer, strictLoads, text } from '@tokenward/sdk';",
    top,
    `export const run = action({ description: 'Try it.', ${declares} }, async (input: any, ctx) => {`,
    body,
    '});',
  ];
  return project({ 'actions/try-it.ts': source.join('\n'), ...files });
}

export function run(program: Program, overrides: Overrides = {}): Promise<RunOutcome> {
  return program.run(attemptWith(overrides));
}

export async function runPython(sandbox: Sandbox, body: string, options: Shape & Overrides = {}) {
  const program = await sandbox.load(pythonAction(body, options), 'python');
  return run(program, options).finally(() => program.dispose());
}

export async function runTypeScript(sandbox: Sandbox, body: string, options: Shape & Overrides = {}) {
  const program = await sandbox.load(typescriptAction(body, options), 'typescript');
  return run(program, options).finally(() => program.dispose());
}

/** Gives a check that plain JavaScript has the same result in the sandbox as in Node, which is the reference. */
export async function likeNode(sandbox: Sandbox, body: string) {
  const program = await sandbox.load(typescriptAction(body), 'typescript');
  const inNode = new Function('input', 'require', `return (async () => { ${body} })()`) as (
    input: object,
    require: unknown,
  ) => Promise<object>;
  return async (input = {}) => {
    const result = resultOf(await run(program, { invocation: { format: 2, input } }));
    expect(JSON.stringify(result, null, 1)).toBe(
      JSON.stringify(await inNode(input, createRequire(import.meta.url)), null, 1),
    );
  };
}

export function answer(outcome: RunOutcome, value: Answer['value']): Answer {
  if (outcome.type !== 'request') throw new Error(`Expected a request, got ${JSON.stringify(outcome)}`);
  const { kind, ordinal, fingerprint } = outcome.request;
  return { kind, ordinal, fingerprint, value };
}

export function resultOf(outcome: RunOutcome) {
  if (outcome.type !== 'result') throw new Error(`Expected a result, got ${JSON.stringify(outcome)}`);
  return outcome.result;
}

/** Matches a failed outcome, for `toMatchObject`. */
export function failure(code: string, message?: unknown) {
  return { type: 'failure', error: message === undefined ? { code } : { code, message } };
}

/** For tests that look at processes through `/proc`. */
export const testOnLinux = process.platform === 'linux' ? test : test.skip;

export function descendants(pid: number): number[] {
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8')
    .split(' ')
    .filter(Boolean)
    .map(Number);
  return children.flatMap((child) => [child, ...descendants(child)]);
}

export function isRunning(pid: number): boolean {
  try {
    return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
  } catch {
    return false;
  }
}

export async function eventually(condition: () => boolean): Promise<boolean> {
  for (let tries = 0; tries < 500 && !condition(); tries++) await setTimeout(20);
  return condition();
}
