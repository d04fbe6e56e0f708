import type { Declaration } from './action.js';
import type { Channel } from './channel.js';
import type { Context } from './context.js';
import type {
  Answer,
  HumanRequest,
  InvocationFrame,
  RequestKind,
  RequestMembers,
} from './contracts/channel.js';
import { fetchFrame, readReply } from './http.js';
import {
  copyMembers,
  inputMembers,
  type InputRequest,
  numbered,
  type StoredInputRequest,
} from './requests.js';

const MAX_FETCHES = 16;
const MAX_REQUESTS = 8;
const MAX_SECRETS = 64;
const MAX_SECRET_LENGTH = 16_384;

/** The Action did not ask for what it asked before, so the person's answers do not apply. */
class ReplayError extends Error {
  override name = 'ReplayError';
}

/** One attempt's context, and the check that ends the attempt if it leaves an answer unused. */
export function beginAttempt(
  channel: Channel,
  invocation: InvocationFrame,
  { humanRequests = [], storedInputs = [] }: Declaration,
): { ctx: Context; requireAnswersUsed: () => void } {
  const answers = invocation.responses ?? [];
  const resolved = new Set<string>();
  let ordinal = 0;
  let fetches = 0;

  function requireAnswersUsed(): void {
    if (ordinal === answers.length) return;
    void channel.fail(new ReplayError('the Action no longer makes a request that was answered'));
  }

  function requireDeclared(kind: RequestKind): void {
    if (!humanRequests.includes(kind)) throw new Error(`add '${kind}' to humanRequests in action(…)`);
  }

  function nextRequest(members: RequestMembers): HumanRequest {
    if (fetches > 0) throw new Error('every human request must come before the first provider call');
    if (ordinal === MAX_REQUESTS)
      throw new Error(`an operation makes at most ${MAX_REQUESTS} human requests`);
    return numbered(members, ordinal);
  }

  async function ask(members: RequestMembers): Promise<Answer['value']> {
    requireDeclared(members.kind);
    const request = nextRequest(members);
    const answer = answers[ordinal];
    if (!answer) return channel.end({ type: 'request', request });
    if (
      answer.kind !== request.kind ||
      answer.ordinal !== ordinal ||
      answer.fingerprint !== request.fingerprint
    ) {
      return channel.fail(new ReplayError(`request ${ordinal + 1} is not the one that was answered`));
    }
    ordinal++;
    return answer.value;
  }

  async function requestStoredInputs(...requests: StoredInputRequest[]): Promise<void> {
    const wanted = requests.map((request) => [request.storedInput, inputMembers(request)] as const);
    for (const [id, { kind }] of wanted) {
      requireDeclared(kind);
      if (!storedInputs.includes(id))
        throw new Error("each request must name one of the Action's storedInputs");
    }
    for (const [id, members] of wanted) {
      if (!invocation.stored_inputs.includes(id))
        await channel.end({ type: 'request', request: nextRequest(members) });
      resolved.add(id);
    }
  }

  async function requestInput(request: InputRequest): Promise<unknown> {
    return request.kind === 'password' ? requestStoredInputs(request) : ask(inputMembers(request));
  }

  const ctx: Context = {
    operationId: invocation.operation_id,
    requestInput: requestInput as Context['requestInput'],
    requestStoredInputs,

    async fetch(method, url, options) {
      const frame = fetchFrame(method, url, options);
      if (fetches === MAX_FETCHES) throw new Error(`an attempt makes at most ${MAX_FETCHES} provider calls`);
      requireAnswersUsed();
      fetches++;
      return readReply(await channel.exchange(frame));
    },

    async requestApproval(request) {
      await ask({ kind: 'approval', ...copyMembers(request) });
    },

    async requestAuth(authentication, request) {
      await ask({ kind: `auth:${authentication}`, ...copyMembers(request) });
    },

    rejectStoredInput(id) {
      if (!resolved.has(id))
        throw new Error('only a Stored Input that this attempt has requested can be rejected');
      void channel.end({ type: 'stored_input_rejected', stored_input: id });
      // The outcome is settled, whatever a handler does with this.
      throw new Error('the attempt has ended');
    },

    registerSecret(value) {
      if (typeof value !== 'string' || !value || [...value].length > MAX_SECRET_LENGTH) {
        throw new RangeError(`a secret must be a string of 1 to ${MAX_SECRET_LENGTH} characters`);
      }
      if (channel.secrets.size === MAX_SECRETS && !channel.secrets.has(value)) {
        throw new RangeError(`an attempt registers at most ${MAX_SECRETS} secrets`);
      }
      channel.secrets.add(value);
    },
  };
  return { ctx, requireAnswersUsed };
}
