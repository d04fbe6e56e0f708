import { expect, test } from '@jest/globals';
import { runAction } from '@tokenward/sdk/testing';
import { run } from '../actions/greet.js';

test('greets by name', async () => {
  // For an Action that calls a provider or asks a person, add { replies: [...], answers: [...] }.
  const outcome = await runAction(run, { name: 'world' });

  expect(outcome.result).toEqual({ message: 'Hello, world!' });
});
