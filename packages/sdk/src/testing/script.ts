import type { Context } from '../context.js';
import {
  answerProblem,
  type FetchErrorCode,
  type FetchFrame,
  type FetchReply,
  type Format,
  type HumanRequest,
  type RequestKind,
  type Wording,
} from '../contracts/channel.js';
import { type Method, readReply, type Response } from '../http.js';
import { sha256 } from '../platform.js';

type Answer = boolean | string | string[];

/** The call that is expected next, with its `json` or `body`, or the `error` that it throws. */
export interface Reply {
  method: Method;
  url: string;
  /** The default is 200. */
  status?: number;
  headers?: Record<string, string>;
  json?: unknown;
  body?: string | Uint8Array;
  error?: FetchErrorCode;
}

/** Replies and answers are used in order, and all must be used. */
export interface Script {
  replies?: readonly Reply[];
  /** With false, a call takes the first reply that is for it, wherever that stands. */
  ordered?: boolean;
  /** True approves or gives a Stored Input, false denies, and anything else is what the person enters. */
  answers?: readonly Answer[];
  /** The Stored Inputs that are already held. */
  storedInputs?: readonly string[];
  /** The default is that of the `shimpz.toml` in the current folder. */
  spec?: Format;
}

/** A provider call as the Action made it, with header names in lowercase. */
export interface Call extends Pick<Response, 'body' | 'text' | 'json'> {
  method: string;
  url: string;
  headers: Record<string, string>;
}

/** A human request as a person reads it in English. */
export interface Request {
  kind: RequestKind;
  title: string;
  description: string;
  label?: string;
  /** Each value's label. */
  options?: Record<string, string>;
  storedInput?: string;
}

/** The Action and the test's script disagree. */
export class ScriptError extends Error {
  override name = 'ScriptError';
}

/** Plays the provider and the person. */
export class Player {
  readonly requests: Request[] = [];
  readonly #replies: Reply[];
  readonly #answers: Answer[];
  readonly #ordered: boolean;
  /** A script may repeat the reply to a call that is replayed, but need not. */
  readonly #replayed: Call[] = [];
  readonly #templates = new Map<string, string>();

  constructor({ replies = [], answers = [], ordered = true }: Script) {
    this.#ordered = ordered;
    this.#replies = [...replies];
    this.#answers = [...answers];
  }

  /** A frame names a template by its hash, and a test has no catalog, so templates are noted as they pass. */
  watch(ctx: Context): Context {
    const noting = <Ask extends (...args: never[]) => unknown>(ask: Ask) =>
      ((...args) => {
        this.#note(args);
        return ask(...args);
      }) as Ask;
    return {
      ...ctx,
      requestApproval: noting(ctx.requestApproval),
      requestAuth: noting(ctx.requestAuth),
      requestInput: noting(ctx.requestInput),
      requestStoredInputs: noting(ctx.requestStoredInputs),
    };
  }

  replyTo(call: Call): FetchReply {
    this.#dropRepeats(call);
    const unexpected = `Unexpected call: ${call.method} ${call.url}`;
    const index = this.#ordered ? 0 : this.#replies.findIndex((reply) => isFor(reply, call));
    const [reply] = index < 0 ? [] : this.#replies.splice(index, 1);
    if (!reply) throw new ScriptError(`${unexpected}\nAdd a reply for it.`);
    if (!isFor(reply, call))
      throw new ScriptError(`${unexpected}\nThe next reply is for: ${reply.method} ${reply.url}`);
    return replyFrame(reply);
  }

  noteReplayed(call: Call): void {
    this.#replayed.push(call);
  }

  answerTo(frame: HumanRequest): Answer {
    const request = this.#rendered(frame);
    this.requests.push(request);
    const named = `${request.kind} "${request.title}"`;
    const answer = this.#answers.shift();
    if (answer === undefined) throw new ScriptError(`Unexpected request: ${named}\nAdd an answer for it.`);
    const problem = scriptedAnswerProblem(frame, answer);
    if (problem)
      throw new ScriptError(`The request ${named} does not take ${JSON.stringify(answer)}. ${problem}`);
    return answer;
  }

  requireUsed(): void {
    this.#dropRepeats();
    const [reply] = this.#replies;
    if (reply) throw new ScriptError(`The Action never called ${reply.method} ${reply.url}`);
    if (this.#answers.length > 0)
      throw new ScriptError(`The Action never asked for the answer ${JSON.stringify(this.#answers[0])}.`);
  }

  #dropRepeats(next?: Call): void {
    const replayed = this.#replayed.splice(0);
    const repeats = replayed.every((call, index) => isFor(this.#replies[index], call));
    if (repeats && (!next || isFor(this.#replies[replayed.length], next)))
      this.#replies.splice(0, replayed.length);
  }

  #note(value: unknown): void {
    if (typeof value !== 'object' || value === null) return;
    if ('template' in value && typeof value.template === 'string')
      this.#templates.set(sha256(value.template), value.template);
    else for (const inner of Object.values(value)) this.#note(inner);
  }

  #rendered(frame: HumanRequest): Request {
    const render = (copy: Wording): string =>
      typeof copy === 'string'
        ? copy
        : (this.#templates.get(copy.message) ?? copy.message).replace(/\{(\w+)\}/g, (whole, name: string) =>
            String(copy.params[name] ?? whole),
          );
    return {
      kind: frame.kind,
      title: render(frame.title),
      description: render(frame.description),
      ...('label' in frame && { label: render(frame.label) }),
      ...('options' in frame && {
        options: Object.fromEntries(frame.options.map(({ value, label }) => [value, render(label)])),
      }),
      ...('stored_input' in frame && { storedInput: frame.stored_input }),
    };
  }
}

export function callOf({ method, url, headers, body: base64 = '' }: FetchFrame): Call {
  const { body, text, json } = readReply({ status: 0, headers, body: base64 });
  return { method, url, headers: inLowercase(headers), body, text, json };
}

export function isFor(target: Pick<Call, 'method' | 'url'> | undefined, { method, url }: Call): boolean {
  return target?.method === method && target.url === url;
}

function inLowercase(headers: [string, string][]): Record<string, string> {
  return Object.fromEntries(headers.map(([name, value]) => [name.toLowerCase(), value]));
}

export function replyFrame({
  status = 200,
  headers = {},
  json,
  body = '',
  error,
}: Partial<Reply>): FetchReply {
  if (error) return { error };
  const isJson = json !== undefined;
  const all = {
    ...(isJson && { 'content-type': 'application/json' }),
    ...inLowercase(Object.entries(headers)),
  };
  const bytes = Buffer.from(isJson ? JSON.stringify(json) : body);
  return { status, headers: Object.entries(all), body: bytes.toString('base64') };
}

/** The server's rules, except that a script gives a Stored Input as true and never as its value. */
function scriptedAnswerProblem(request: HumanRequest, answer: Answer): string | undefined {
  if (answer === false) return undefined;
  if ('label' in request && request.kind !== 'input:password') return answerProblem(request, answer);
  return answer === true ? undefined : 'It takes true or false.';
}
