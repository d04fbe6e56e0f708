import { expect, it } from '@jest/globals';
import { type Covered, reaches } from './reach.js';

const operation = (person_id: string | null, ...personal: boolean[]) =>
  ({
    person_id,
    personal: personal.includes(true),
    credentials: personal.map((one) => ({ personal: one })),
  }) as Covered;

const OPERATIONS = {
  'own account': operation('maker', true),
  'own and shared': operation('maker', true, false),
  'own, on shared': operation('maker', false),
  'no account': operation('maker'),
  "another's account": operation('other', true),
  "another's, on shared": operation('other', false),
  'service key': operation(null, false),
};

it.each([
  ['allow', true, ['own account']],
  ['deny', true, ['own account', 'own and shared']],
  ['allow', false, Object.keys(OPERATIONS).filter((name) => name !== "another's account")],
  ['deny', false, Object.keys(OPERATIONS)],
] as const)('a rule to %s (personal: %s) reaches %j', (effect, personal, expected) => {
  const rule = { effect, personal, maker_id: 'maker', action: null, key_id: null };
  expect(Object.entries(OPERATIONS).flatMap(([name, op]) => (reaches(rule, op) ? name : []))).toEqual(
    expected,
  );
});
