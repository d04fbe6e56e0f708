import type { Declaration } from './action.js';
import type { Channel } from './channel.js';
import type { Context } from './context.js';
import {
  type Answer,
  ATTEMPT_LIMITS,
  type HumanRequest,
  LIMITS,
  type RequestKind,
  type RequestMembers,
  type StartFrame,
} from './contracts/channel.js';
import { newFile } from './file.js';
import { fetchFrame, readReply } from './http.js';
import {
  copyMembers,
  inputMembers,
  type InputRequest,
  numbered,
  type StoredInputRequest,
} from './requests.js';

const MAX_REQUESTS = LIMITS.requestsPerOperation;
const MAX_SECRETS = 64;
const MAX_SECRET_LENGTH = 16_384;

/** The Action did not ask for what it asked before, so the person's answers do not apply. */
class ReplayError extends Error {
  override name = 'ReplayError';
}

/** One attempt's context, and the check that ends the attempt if it leaves an answer unused. */
export function beginAttempt(
  channel: Channel,
  invocation: StartFrame,
  { humanRequests = [], storedInputs = [] }: Declaration,
): { ctx: Context; requireAnswersUsed: () => void } {
  const { format } = invocation;
  const limits = ATTEMPT_LIMITS[format];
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
    if (format === 1 && fetches > 0)
      throw new Error('every human request must come before the first provider call');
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
    const wanted = requests.map((request) => [request.storedInput, inputMembers(request, format)] as const);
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
    return request.kind === 'password' ? requestStoredInputs(request) : ask(inputMembers(request, format));
  }

  const ctx: Context = {
    operationId: invocation.operation_id,
    requestInput: requestInput as Context['requestInput'],
    requestStoredInputs,

    async fetch(method, url, options) {
      const frame = fetchFrame(
        method,
        typeof url === 'object' ? url?.href : url,
        limits.requestBodyBytes,
        options,
      );
      if (format === 1) {
        if (fetches === limits.calls)
          throw new Error(`an attempt makes at most ${limits.calls} provider calls`);
        requireAnswersUsed();
      }
      fetches++;
      return readReply(await channel.exchange(frame));
    },

    describePlan(text) {
      if (typeof text !== 'string') throw new TypeError('describePlan takes a string');
      channel.tell({ type: 'describe', text: text.slice(0, 2 * LIMITS.plainTextLength).toWellFormed() });
    },

    createFile(name, content) {
      if (format === 1) throw new Error('a result holds files only in format 2');
      const { file, frame } = newFile(invocation.operation_id, name, content);
      channel.tell(frame);
      return file;
    },

    async requestApproval(request) {
      await ask({ kind: 'approval', ...copyMembers(request, format) });
    },

    async requestAuth(authentication, request) {
      await ask({ kind: `auth:${authentication}`, ...copyMembers(request, format) });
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
