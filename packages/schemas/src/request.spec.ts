import { describe, expect, it } from '@jest/globals';
import type { ActionContract, HumanRequest } from '@tokenward/contracts';
import fc from 'fast-check';
import { canonicalJson, sha256 } from './canonical.js';
import { requestProblem, storedValueProblem } from './request.js';

const message = (msgid: string, max_length: number) => ({ id: sha256(msgid), msgid, max_length, params: [] });
const messages = {
  contract: { version: 1 as const, actions: [], messages: [message('Short', 80), message('Long', 500)] },
  translations: {},
};
const action = { human_requests: ['approval', 'input:password'], stored_inputs: ['key'] } as ActionContract;
const ref = (msgid: string) => ({ message: sha256(msgid), params: {} });
const password = {
  kind: 'input:password',
  label: ref('Short'),
  required: true,
  placeholder: null,
  min_length: 0,
  max_length: 64,
  stored_input: 'key',
};

function problem(changes: object, answered = 0) {
  const members = {
    kind: 'approval',
    ordinal: answered,
    title: ref('Short'),
    description: ref('Long'),
    ...changes,
  };
  return requestProblem(
    { fingerprint: sha256(canonicalJson(members)), ...members } as HumanRequest,
    action,
    messages,
    answered,
  );
}

describe('a request from an SDK that is not trusted', () => {
  it('passes when it is as declared', () => {
    expect([problem({}), problem(password, 7), problem({ ...password, ordinal: 0 }, 1)]).toEqual([
      undefined,
      undefined,
      undefined,
    ]);
  });

  it.each([
    [{ kind: 'auth:password' }, 'not declared'],
    [{ ordinal: 1 }, 'out of order'],
    [{ fingerprint: 'f' }, 'fingerprint'],
    [{ title: ref('Words of its own') }, 'catalog'],
    [{ title: ref('Long') }, 'field holds 80'],
    [{ ...password, stored_input: 'other' }, 'Stored Input is not declared'],
    [{ ...password, max_length: 1025 }, 'lengths'],
  ])('is refused with %j', (changes, reason) => {
    expect(problem(changes)).toContain(reason);
  });

  it('is refused as the ninth', () => {
    expect(problem({}, 8)).toContain('at most 8');
  });
});

it("accepts as a Stored Input's value only what a header carries unchanged", () => {
  const values = fc.oneof(fc.string(), fc.string({ unit: 'binary-ascii', maxLength: 3 }));
  fc.assert(
    fc.property(
      values,
      (value) => storedValueProblem(value) !== undefined || new Headers({ key: value }).get('key') === value,
    ),
    { seed: 1, numRuns: 500 },
  );
});
