import { expect } from '@jest/globals';
import { loadCatalog } from '@tokenward/catalog';
import type { ActionContract, JsonObject } from '@tokenward/contracts';
import { validateValue } from '@tokenward/schemas';
import fc from 'fast-check';
import { compile } from '../src/index.js';
import { FORMAT_2, sandbox } from './harness.js';
import { pythonSample } from './python-samples.js';

export const HEAD = `import enum
from collections.abc import Callable, Mapping, Sequence
from dataclasses import InitVar, dataclass, field
from datetime import *
from decimal import Decimal
from typing import *
from uuid import UUID
from shimpz import Context, File, action
`;
export const action = (signature: string, before = '', body = 'return {}') =>
  `${HEAD}${before}\n@action(description="Do it.")\ndef run${signature}\n    ${body}\n`;

export function filesOf(source: string, libraries: [string, Buffer][]) {
  const own = Object.entries({ ...FORMAT_2, 'actions/a.py': source });
  return new Map([
    ...own.map(([path, content]): [string, Buffer] => [path, Buffer.from(content)]),
    ...libraries,
  ]);
}

/** Admits an Action, and gives the means to run it between the Controller's two checks. */
export async function install(source: string, libraries: [string, Buffer][] = []) {
  const files = filesOf(source, libraries);
  const compiled = await compile(files, { sandbox, catalog: loadCatalog() });
  if (!compiled.ok) throw new Error(JSON.stringify(compiled.diagnostics, null, 2));
  const { input_schema, output_schema } = compiled.value.contract.actions[0] as ActionContract;
  async function run(input: JsonObject) {
    expect(validateValue(input_schema, input, 'input')).toMatchObject({ ok: true });
    const program = await sandbox.load(files, 'python');
    const outcome = await program.run({
      action: 'a',
      invocation: { format: 2, input, files: {}, stored_inputs: [], operation_id: 'one' },
      deadline: Date.now() + 60_000,
      ownTimeMs: 60_000,
      onNotice: () => undefined,
      onWait: () => Promise.reject(new Error('It has nothing to wait for.')),
    });
    await program.dispose();
    if (outcome.type !== 'result') return outcome;
    expect(validateValue(output_schema, outcome.result, 'result')).toMatchObject({ ok: true });
    return outcome.result;
  }
  return { input_schema, output_schema, run };
}

export async function expectRoundTrips(libraries: [string, Buffer][]): Promise<void> {
  const samples = fc.sample(pythonSample(libraries.length > 0), { seed: 12, numRuns: 150 });
  const each = (line: (sample: (typeof samples)[number], name: string) => string, separator: string) =>
    samples.map((sample, index) => line(sample, `v${index}`)).join(separator);
  const definitions = [
    libraries.length > 0
      ? 'from pydantic import BaseModel, Field\nfrom typing_extensions import TypedDict'
      : '',
    ...new Set(samples.flatMap((sample) => sample.definitions)),
    `@dataclass\nclass Echo:\n${each(({ type }, name) => `    ${name}: ${type}`, '\n')}`,
  ];
  const body = [
    each(
      ({ value }, name) => `assert ${name} == ${value} and type(${name}) is type(${value}), repr(${name})`,
      '\n    ',
    ),
    `return Echo(${each((_, name) => name, ', ')})`,
  ];
  const source = action(
    `(${each(({ type }, name) => `${name}: ${type}`, ', ')}) -> Echo:`,
    definitions.join('\n'),
    body.join('\n    '),
  );
  const input = Object.fromEntries(samples.map(({ json }, index) => [`v${index}`, json]));
  expect(await (await install(source, libraries)).run(input)).toEqual(input);
}
