// Tests an Action with scripted provider replies and human answers, with no server. An Action does not import this.
import { createHash, randomUUID } from 'node:crypto';
import type { Action } from './action.js';
import type { File } from './file.js';
import {
  type Answer,
  authorizationIn,
  type InvocationFrame,
  type StartFrame,
  isAuthorization,
  type Json,
} from './contracts/channel.js';
import { attempt } from './testing/attempt.js';
import { withDefaults } from './testing/defaults.js';
import { manifestHere } from './testing/manifest.js';
import { type Plan, Planner } from './testing/plans.js';
import { type Call, Player, type Request, type Script, ScriptError } from './testing/script.js';
import { take, Transcript } from './testing/transcript.js';

export type { Plan } from './testing/plans.js';
export { type Call, type Reply, type Request, type Script, ScriptError } from './testing/script.js';

/** The value to give to an input of type `File`. */
export class Upload {
  constructor(
    readonly name: string,
    readonly content: string | Uint8Array,
    readonly mediaType = 'application/octet-stream',
  ) {}
}

/** How the operation ended. */
export interface Outcome<Result> {
  status: 'succeeded' | 'denied' | 'stored_input_rejected';
  /** As JSON, in which a file is its id. Undefined unless it succeeded. */
  result: Returned<Result> | undefined;
  calls: Call[];
  requests: Request[];
  /** The plans that a person would approve, one after another. To find them, it runs the Action again. */
  plans(): Promise<Plan[]>;
}

type Uploaded<Value> = Value extends File ? Upload : Value;
type Given<Input> = { [Name in keyof Input]: Uploaded<Input[Name]> };
type Returned<Value> = Value extends File
  ? string
  : Value extends { toJSON(): infer Written }
    ? Written
    : Value extends string | number | boolean | null | undefined
      ? Value
      : Value extends readonly (infer Item)[]
        ? // Mapping over a list that contains itself would never end.
          Item[] extends Value
          ? Returned<Item>[]
          : { [Index in keyof Value]: Returned<Value[Index]> }
        : Value extends object
          ? { [Name in keyof Value]: Returned<Value[Name]> }
          : Value;

/**
 * Runs an Action to its end: one attempt, and one more after each answer. Throws whatever the Action throws.
 * Its calls get the script's replies, whether it makes them with `ctx.fetch`, the global `fetch` or a library.
 */
export async function runAction<Input, Result>(
  action: Action<Input, Result>,
  input: NoInfer<Given<Input>>,
  script: Script = {},
): Promise<Outcome<Result>> {
  if (typeof action?.handler !== 'function') throw new TypeError('runAction takes what action(…) returns');
  const { declaration, handler } = action;
  const player = new Player(script);
  const watched: Action = { declaration, handler: (given, ctx) => handler(given, player.watch(ctx)) };
  const manifest = manifestHere();
  const format = script.spec ?? manifest.format;
  const filled = format === 2 ? withDefaults(declaration.description, input) : input;
  const transcript = new Transcript();
  const operation_id = randomUUID();
  const stored_inputs = [...(script.storedInputs ?? [])];
  const responses: Answer[] = [];

  function end(status: Outcome<Result>['status'], result?: unknown): Outcome<Result> {
    player.requireUsed();
    const calls = transcript.exchanges.map(({ call }) => call);
    const outcome = { status, result, calls, requests: player.requests };
    // Not enumerable, so that an outcome compares and prints as plain data.
    return Object.defineProperty(outcome, 'plans', { value: plans }) as Outcome<Result>;
  }

  async function plans(): Promise<Plan[]> {
    if (format === 1) throw new ScriptError('plans() needs format 2. Set `spec = 2` in shimpz.toml.');
    return new Planner(action, transcript, manifest.reads).plans();
  }

  for (;;) {
    const authorized = format === 2 || authorizationIn(responses) !== null;
    const owed = authorized ? undefined : declaration.humanRequests?.find(isAuthorization);
    const invocation: StartFrame = {
      ...inputAndFiles(filled, authorized),
      format,
      operation_id,
      stored_inputs: [...stored_inputs],
      responses: [...responses],
    };
    const earlier = [...transcript.exchanges];
    const frame = await attempt(watched, invocation, {
      random: transcript.random(),
      reply(call) {
        if (owed) throw new ScriptError(`Team refuses every call until the Action has obtained ${owed}.`);
        const replayed = take(earlier, call);
        if (replayed) {
          player.noteReplayed(call);
          return replayed.reply;
        }
        const reply = player.replyTo(call);
        transcript.exchanges.push({ call, reply, invocation });
        return reply;
      },
    });
    if (frame.type === 'result') return end('succeeded', frame.result);
    if (frame.type === 'stored_input_rejected') return end(frame.type);

    const { request } = frame;
    const value = player.answerTo(request);
    if (value === false) return end('denied');
    if ('stored_input' in request && request.stored_input) stored_inputs.push(request.stored_input);
    else
      responses.push({
        kind: request.kind,
        ordinal: request.ordinal,
        fingerprint: request.fingerprint,
        value,
      });
  }
}

function inputAndFiles(given: unknown, authorized: boolean): Pick<InvocationFrame, 'input' | 'files'> {
  const input: InvocationFrame['input'] = {};
  const files: InvocationFrame['files'] = {};
  for (const [name, value] of Object.entries(given as Record<string, Json | Upload>)) {
    if (!(value instanceof Upload)) {
      input[name] = value;
      continue;
    }
    const bytes = Buffer.from(value.content);
    const sha256 = createHash('sha256').update(bytes).digest('hex');
    const id = sha256.slice(0, 32);
    input[name] = id;
    files[id] = {
      name: value.name,
      media_type: value.mediaType,
      size: bytes.length,
      sha256,
      content: authorized ? { type: 'delivered', base64: bytes.toString('base64') } : { type: 'withheld' },
    };
  }
  return { input, files };
}
