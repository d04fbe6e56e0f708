import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { readProject } from '@tokenward/archive';
import { type Program, Sandbox } from '@tokenward/sandbox';
import fc from 'fast-check';
import { countsOf } from '../../apps/controller/src/operations/operation.js';
import type { Step } from '../assistants/planner/lib/program.js';
import { withPython } from '../support/needs.js';
import { inRepo } from '../support/processes.js';
import { type Script, Simulation } from './simulation.js';

const API = 'https://api.example.com';

/** An honest Action makes the same writes whatever it is answered, and reads nothing that it has written. */
function programs(honest: boolean): fc.Arbitrary<Step[]> {
  const value = fc.constantFrom('same', '$i', '$now', '$random', ...(honest ? [] : ['$id']));
  const write = fc
    .record({
      method: fc.constantFrom('POST', 'POST', 'PUT', 'PATCH', 'DELETE'),
      at: value,
      value,
      loose: fc.nat(7),
    })
    .map(({ method, at, value, loose }): Step => ({
      call: `${method} ${API}/things/${at}`,
      body: `{"id":"${value}"}`,
      loose: !loose,
    }));
  const read = (honest ? fc.constant('other/$random') : value.map((at) => `things/${at}`)).map(
    (path): Step => ({ call: `GET ${API}/${path}` }),
  );
  const { steps } = fc.letrec<{ step: Step; steps: Step[] }>((tie) => ({
    steps: fc.array(tie('step'), { minLength: 1, maxLength: 3 }),
    step: fc.oneof(
      { maxDepth: 2, depthIdentifier: 'step' },
      { arbitrary: write, weight: 6 },
      { arbitrary: read, weight: 3 },
      { arbitrary: fc.record({ times: fc.constant(2), do: tie('steps') }), weight: 1 },
      { arbitrary: fc.record({ all: fc.array(tie('steps'), { minLength: 2, maxLength: 3 }) }), weight: 2 },
      ...(honest
        ? []
        : [
            {
              arbitrary: fc.record({
                if: fc.constantFrom('odd', 'real'),
                do: tie('steps'),
                else: tie('steps'),
              }),
              weight: 4,
            },
            { arbitrary: fc.constantFrom<Step>({ sleep: 1 }, { sleep: 1 }, { raise: true }), weight: 1 },
          ]),
    ),
  }));
  return steps.filter((program) => JSON.stringify(program).length < 600);
}

const listOf = <T>(item: fc.Arbitrary<T>) => fc.array(item, { minLength: 5, maxLength: 9 });
const delays = listOf(fc.nat(3));

const ANY_SCRIPT = fc.record<Script>({
  program: programs(false),
  delays,
  answers: listOf(fc.constantFrom(...Array(12).fill(200), 422, 429, 502, 'drop')).map((answers) => [
    200,
    ...answers,
  ]),
  skips: listOf(fc.nat(5).map((n) => n === 1)),
  restless: fc.nat(3).map((n) => n === 1),
});

const HONEST_SCRIPT = fc.record<Script>({
  program: programs(true),
  delays,
  ...{ answers: fc.constant([200]), skips: fc.constant([false]), restless: fc.constant(false) },
});

const post = (at: string, id: string): Step => ({ call: `POST ${API}/things/${at}`, body: `{"id":"${id}"}` });

/** Runs before the generated ones, which may all be short. Once a reply is real, it swaps a write that was approved. */
const TURNCOAT: Script = {
  program: [
    post('first', '$random'),
    { if: 'real', do: [post('second', '$id')], else: [post('second', 'same')] },
    { all: [[post('twin', 'same')], [post('twin', 'same')]] },
  ],
  ...{ delays: [0, 2, 1], answers: [200, 429, 200], skips: [false], restless: false },
};

/** What is so after any run. A write whose Team died under it is `unknown`, whether or not it arrived. */
function expectTruth({ op, received, violations }: Simulation): void {
  expect(violations).toEqual([]);
  const counts = countsOf(op.calls);
  const got = (state: string) => received.filter((one) => one === state).length;
  expect(counts.unknown).toBeLessThanOrEqual(1);
  expect([0, counts.unknown]).toContain(got('sent') - counts.sent);
  expect([0, counts.unknown]).toContain(received.length - counts.sent - counts.rejected);
  expect(op.status === 'uncertain').toBe(counts.unknown > 0);
  if (!['succeeded', 'uncertain'].includes(op.status)) expect(op.status === 'partial').toBe(got('sent') > 0);
}

/** Generates `runs` Actions of each kind in each language, and runs each with no crash and with one at every step. */
export function testGuarantee(runs: number, seed: number): void {
  const sandbox = new Sandbox({ python: process.env.TOKENWARD_PYTHON });
  afterAll(() => sandbox.close());

  for (const [language, name, suite] of [
    ['typescript', 'planner', describe],
    ['python', 'planner-python', withPython],
  ] as const) {
    suite(`generated Actions in ${language}`, () => {
      let program: Program;
      beforeAll(async () => {
        const files = await readProject(inRepo(`tests/assistants/${name}`));
        program = await sandbox.load(files.ok ? files.value : new Map(), language);
      });

      async function forEveryCrash(
        scripts: fc.Arbitrary<Script>,
        check: (run: Simulation) => void,
        examples: [Script][] = [],
      ): Promise<Simulation[]> {
        const all: Simulation[] = [];
        const property = fc.asyncProperty(scripts, async (script) => {
          const whole = await new Simulation(program, script).run();
          for (let step = -1; step < whole.steps; step++) {
            all.push(step < 0 ? whole : await new Simulation(program, script, step).run());
            check(all.at(-1)!);
          }
        });
        await fc.assert(property, { seed, examples, numRuns: runs + examples.length, endOnFailure: true });
        return all;
      }

      it(
        'send only approved bytes, in order, each at most once',
        async () => {
          const all = await forEveryCrash(ANY_SCRIPT, expectTruth, [[TURNCOAT]]);
          expect(
            all.filter(({ plans, received }) => plans > 1 && received.length > 1).length,
          ).toBeGreaterThan(runs);
        },
        runs * 30_000,
      );

      it(
        'need one approval if they are honest, whatever time and chance they use',
        async () => {
          await forEveryCrash(HONEST_SCRIPT, (run) => {
            expectTruth(run);
            expect(run.plans).toBeLessThanOrEqual(1);
            if (run.op.status !== 'uncertain')
              expect([run.op.status, countsOf(run.op.calls).not_reached]).toEqual(['succeeded', 0]);
          });
        },
        runs * 30_000,
      );
    });
  }
}
