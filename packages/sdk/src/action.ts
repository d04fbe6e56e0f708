import type { Context } from './context.js';
import type { RequestKind } from './contracts/channel.js';

/** A `number` that the contract describes as an integer. Any `number` can be assigned to it, and the reverse. */
export type Integer = number & { readonly __integer?: never };

/** What a verifier found out about a write. */
export type VerificationOutcome = 'occurred' | 'not_occurred' | 'inconclusive';

/** Where one of a verifier's inputs comes from. Make it with {@link fromInput} or {@link fromOperationId}. */
export type Binding = { source: 'input'; pointer: string } | { source: 'operation_id' };

/** The value at a JSON pointer into the original input, such as `/zone_id`. */
export function fromInput(pointer: string): Binding {
  return { source: 'input', pointer };
}

/** The id of the operation that is being verified. */
export function fromOperationId(): Binding {
  return { source: 'operation_id' };
}

/** A read-only Action of the same Assistant that tells if a write occurred. */
export interface Verifier {
  /** Its id. */
  action: string;
  /** A binding for each of its inputs. */
  inputs: Record<string, Binding>;
  /** A JSON pointer to the {@link VerificationOutcome} in its result. */
  outcome: string;
  /** A JSON pointer to the part of its result that stands in for the write's own. */
  result: string;
}

/** How one allowed host honours `ctx.operationId` as a key. */
export interface Idempotency {
  /** One of the manifest's `allowed_hosts`. */
  provider: string;
  keyLocation: 'header' | 'query' | 'body';
  keyName: string;
  scope: 'account' | 'endpoint';
  /** How long the provider remembers a key: 60 to 31,536,000. */
  retentionSeconds: number;
  samePayloadRequired: boolean;
}

/** The effect of an Action that writes, with the means to settle a write whose outcome is unknown. */
export interface Mutating {
  verifier?: Verifier;
  idempotency?: Idempotency;
}

/** What an attempt may take, in format 2. The review shows it. */
export interface Limits {
  /** Provider calls: 200 unless declared, and 2,000 at most. */
  calls?: number;
  /** In the Action's own code: 10 unless declared, and 60 at most. */
  cpuSeconds?: number;
  /** In all: 120 unless declared, and 900 at most. */
  seconds?: number;
}

/** What an Action declares. It is read from the source, with no code run, so write it out as literals. */
export interface Declaration {
  /** One line that tells an agent what the Action does. */
  description: string;
  /** The manifest's Integrations whose tokens its calls carry. */
  integrations?: readonly string[];
  /** The manifest's Stored Inputs that its calls carry. */
  storedInputs?: readonly string[];
  /** Every kind of request that it may make of a person. */
  humanRequests?: readonly RequestKind[];
  /** The default is `mutating`. */
  effect?: 'read_only' | 'mutating' | Mutating;
  limits?: Limits;
}

/** What {@link action} returns. With no type arguments, it is any Action. */
export interface Action<Input = never, Result = unknown> {
  readonly declaration: Declaration;
  readonly handler: (input: Input, ctx: Context) => Promise<Result>;
}

/**
 * Makes a file's Action, to be exported as `run`. The handler's input and result types become its schemas.
 *
 * @example
 * export const run = action(
 *   { description: 'Greet somebody.', effect: 'read_only' },
 *   async ({ name }: { name: string }): Promise<{ greeting: string }> => ({ greeting: `Hello, ${name}.` }),
 * );
 */
export function action<Input, Result>(
  declaration: Declaration,
  handler: (input: Input, ctx: Context) => Promise<Result>,
): Action<Input, Result> {
  return { declaration, handler };
}
