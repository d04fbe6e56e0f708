import { type Context, FetchError, type File, type Method } from '@tokenward/sdk';

/** In `call` and `body`, `$i`, `$now`, `$random` and `$id` are filled in. `$id` is that of the last reply. */
export interface Step {
  /** `METHOD URL`. With `loose` it is not awaited. */
  call?: string;
  body?: string;
  headers?: Record<string, string>;
  loose?: boolean;
  timeoutMs?: number;
  all?: Step[][];
  times?: number;
  /** Runs `do` if the last reply has an id that is odd, or any id. A made-up reply has none. */
  if?: 'odd' | 'real';
  do?: Step[];
  else?: Step[];
  sleep?: number;
  ask?: string;
  describe?: string;
  file?: string;
  raise?: boolean;
}

export interface Input {
  /** The JSON of some steps. */
  program: string;
}

export interface Result {
  replies: string[];
  files?: File[];
}

export async function perform({ program }: Input, ctx: Context): Promise<Result> {
  const result: Result = { replies: [] };

  async function call(step: Step, state: { i: number; id?: unknown }): Promise<void> {
    const values = {
      i: state.i,
      id: state.id,
      now: Date.now(),
      random: `${Math.random()}-${crypto.randomUUID()}`,
    };
    const fill = (text: string) =>
      text.replace(/\$(id|i|now|random)/g, (_, name: 'i') => String(values[name]));
    const [method, url = ''] = fill(step.call ?? '').split(' ');
    const headers = { 'Content-Type': 'application/json', ...step.headers };
    try {
      const response = await ctx.fetch(method as Method, url, {
        headers,
        timeoutMs: step.timeoutMs,
        body: step.body && fill(step.body),
      });
      result.replies.push(String(response.status));
      const reply = response.json<{ id?: unknown; result?: { id?: unknown } }>();
      state.id = reply.id ?? reply.result?.id;
    } catch (error) {
      if (error instanceof FetchError) result.replies.push(error.message);
    }
  }

  async function run(steps: Step[] = [], state: { i: number; id?: unknown }): Promise<void> {
    for (const step of steps) {
      if (step.call && step.loose) void call(step, { ...state });
      else if (step.call) await call(step, state);
      if (step.all) await Promise.all(step.all.map((branch) => run(branch, { ...state })));
      for (let i = 0; i < (step.times ?? 0); i++) await run(step.do, Object.assign(state, { i }));
      if (step.if)
        await run((step.if === 'odd' ? Number(state.id) % 2 : state.id) ? step.do : step.else, state);
      if (step.sleep) await new Promise((resolve) => setTimeout(() => resolve(null), step.sleep));
      if (step.describe) ctx.describePlan(step.describe);
      if (step.file) (result.files ??= []).push(ctx.createFile('made.txt', step.file));
      if (step.ask) {
        const options = [{ value: `id ${String(state.id)}`, label: step.ask }];
        result.replies.push(
          await ctx.requestInput({
            kind: 'choice',
            title: step.ask,
            description: '',
            label: 'Pick',
            options,
          }),
        );
      }
      if (step.raise) throw new Error('as asked');
    }
  }

  await run(JSON.parse(program) as Step[], { i: 0 });
  return result;
}
