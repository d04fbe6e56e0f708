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
  type RequestKind,
  type TerminalFrame,
} from './contracts/channel.js';
import { runAction as startAttempt } from './runtime.js';
import { formatHere } from './testing-format.js';
import { type Call, Player, type Request, type Script, ScriptError } from './testing-script.js';

export { type Call, type Reply, type Request, type Script, ScriptError } from './testing-script.js';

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
  /** Undefined unless it succeeded. */
  result: Result | undefined;
  calls: Call[];
  requests: Request[];
}

type Given<Input> = { [Name in keyof Input]: Input[Name] extends File ? Upload : Input[Name] };

/** Runs an Action to its end: one attempt, and one more after each answer. Throws whatever the Action throws. */
export async function runAction<Input, Result>(
  action: Action<Input, Result>,
  input: NoInfer<Given<Input>>,
  script: Script = {},
): Promise<Outcome<Result>> {
  if (typeof action?.handler !== 'function') throw new TypeError('runAction takes what action(…) returns');
  const player = new Player(script);
  const format = script.spec ?? formatHere();
  const operation_id = randomUUID();
  const stored_inputs = [...(script.storedInputs ?? [])];
  const responses: Answer[] = [];
  const end = (status: Outcome<Result>['status'], result?: unknown): Outcome<Result> => {
    player.requireUsed();
    return { status, result: result as Result, calls: player.calls, requests: player.requests };
  };

  for (;;) {
    const authorized = format === 2 || authorizationIn(responses) !== null;
    const owed = authorized ? undefined : action.declaration.humanRequests?.find(isAuthorization);
    const invocation = {
      ...inputAndFiles(input, authorized),
      format,
      operation_id,
      stored_inputs,
      responses,
    };
    const frame = await attempt(action, JSON.parse(JSON.stringify(invocation)), player, owed);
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

function attempt(
  { declaration, handler }: Action,
  invocation: StartFrame,
  player: Player,
  owedAuthorization: RequestKind | undefined,
): Promise<Exclude<TerminalFrame, { type: 'failure' }>> {
  const watched: Action = { declaration, handler: (input, ctx) => handler(input, player.watch(ctx)) };
  return new Promise((resolve, reject) => {
    startAttempt(watched, invocation, {
      async fetch(frame) {
        if (!owedAuthorization) return player.replyTo(frame);
        throw new ScriptError(`Team refuses every call until the Action has obtained ${owedAuthorization}.`);
      },
      tell: () => undefined,
      finish: (frame, thrown) => (frame.type === 'failure' ? reject(thrown) : resolve(frame)),
    });
  });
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
