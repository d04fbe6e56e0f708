import { randomUUID } from 'node:crypto';
import { describe, expect, it, jest } from '@jest/globals';
import { ACCESS_CASES, callIn, ORIGIN, PLAN_CASES, READS, summary } from '../../test/cases.js';
import { action, type Declaration } from '../index.js';
import { runAction, type Script } from '../testing.js';
import { isWrite } from './access.js';
import { readManifest } from './manifest.js';
import { callOf } from './script.js';

const POST = { method: 'POST', url: `${ORIGIN}/a` } as const;

async function plansOf(
  handler: Parameters<typeof action>[1],
  script: Script,
  declared: Partial<Declaration> = {},
) {
  const outcome = await runAction(
    action({ description: 'Write.', ...declared }, handler),
    {},
    { spec: 2, ...script },
  );
  return outcome.plans();
}

describe("an outcome's plans", () => {
  it.each(PLAN_CASES)('are those of Team for $name', async ({ calls, steps, plans }) => {
    const made = steps.filter((step) => step.includes('/'));
    const found = await plansOf(
      async (_, ctx) => {
        let id: unknown;
        for (const step of steps) {
          if (step === 'sleep') await new Promise((resolve) => setTimeout(resolve, 1));
          else if (step === 'ask') await ctx.requestApproval({ title: 'Go on?', description: 'Well.' });
          else {
            const { url, ...init } = callIn(step, id, randomUUID());
            ({ id } = (await (await fetch(url, { ...init, signal: AbortSignal.timeout(60_000) })).json()) as {
              id: unknown;
            });
          }
        }
        return {};
      },
      {
        replies: made.map((step) => ({ ...callIn(step, 7), json: { id: 7 } })),
        answers: steps.filter((step) => step === 'ask').map(() => true),
      },
      { humanRequests: ['approval'], limits: { calls } },
    );
    expect(found.map(({ writes, complete }) => summary(writes, complete))).toEqual(plans);
  });

  it("answer a held write with its route's sample, and keep the Action's words", async () => {
    const issues = 'https://api.github.com/repos/o/r/issues';
    const plans = await plansOf(
      async (_, ctx) => {
        ctx.describePlan('Opens two.');
        const { html_url } = (await ctx.fetch('POST', issues)).json<{ html_url: string }>();
        await ctx.fetch('POST', issues, { body: String(html_url.startsWith('https')) });
        return {};
      },
      { replies: Array(2).fill({ method: 'POST', url: issues, json: { html_url: 'https://x' } }) },
    );
    expect(plans).toMatchObject([{ writes: [{}, {}], notes: ['Opens two.'], complete: true }]);
    expect(plans[0]!.writes[1]!.text()).toBe('true');
  });

  it("do not take a call's timeout for a sleep, and replay Math.random", async () => {
    const plans = await plansOf(
      async (_, ctx) => {
        for (let count = 0; count < 20; count++) {
          const timer = setTimeout(() => undefined, 60_000);
          await ctx.fetch('POST', POST.url, { body: String(Math.random() < 0.5) });
          clearTimeout(timer);
        }
        return {};
      },
      { replies: Array(20).fill(POST) },
    );
    expect(plans.map(({ writes }) => writes.length)).toEqual([20]);
  });

  it("are found under Jest's fake timers", async () => {
    jest.useFakeTimers({ advanceTimers: true });
    const plans = await plansOf(
      async (_, ctx) => {
        await ctx.fetch('POST', POST.url);
        await new Promise((resolve) => setTimeout(resolve, 1));
        return { status: (await ctx.fetch('POST', POST.url)).status };
      },
      { replies: [POST, POST] },
    ).finally(() => jest.useRealTimers());
    expect(plans.map(({ complete }) => complete)).toEqual([false, true]);
  });

  it('are refused where the platform would make none, or the Action is not repeatable', async () => {
    let runs = 0;
    const post = () => fetch(POST.url, POST).then(() => ({}));
    const replies = [POST];
    await expect(plansOf(post, { replies }, { effect: 'read_only' })).rejects.toThrow('read_only');
    await expect(
      plansOf(async (_, ctx) => ({ status: (await ctx.fetch('POST', POST.url)).status }), {
        replies,
        spec: 1,
      }),
    ).rejects.toThrow('format 2');
    await expect(plansOf(async () => (runs++ ? {} : post()), { replies })).rejects.toThrow(
      'did not get to POST',
    );
  });
});

it.each(ACCESS_CASES)('takes $frame.method $frame.url for a $access', ({ access, frame }) => {
  expect(isWrite(callOf(frame), READS)).toBe(access === 'write');
});

it.each([
  '[network]\nreads = [\n  # { host = "no.example.com", path = "/" },\n  { method = "POST", host = "a.example.com", path = "/x/#" },\n]',
  `[[network.reads]]\r\npath = '/x/#' # Only searches.\r\nhost = "a.example.com"\r\n[integrations.github]\r\n`,
])("reads the manifest's format and reads: %#", (network) => {
  const manifest = `\uFEFF[shimpz]\nspec = 2\ngenesis = """\nreads = [{ host = "b", path = "/" }]\n"""\n${network}`;
  expect(readManifest(manifest)).toEqual({ format: 2, reads: [{ host: 'a.example.com', path: '/x/#' }] });
  expect(readManifest('spec = 1 # not spec = 2').format).toBe(1);
});
