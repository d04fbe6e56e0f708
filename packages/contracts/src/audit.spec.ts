import { expect, it } from '@jest/globals';
import { operationDetails } from './audit.js';

it.each([
  ['operation.denied', { reason: 'words' }, {}],
  ['operation.partial', { reason: 'words', error: 'denied' }, { error: 'denied' }],
  ['provider.call', { approved: 'words', path: '/notes' }, { path: '/notes' }],
  ['provider.refused', { detail: 'words', reason: 'no_route' }, { reason: 'no_route' }],
] as const)(
  'keeps no wording in %s on a personal account, and all of it on a shared one',
  (type, details, kept) => {
    expect(operationDetails(type, details, 'ann')).toEqual({ ...kept, personal: 'ann' });
    expect(operationDetails(type, details)).toEqual(details);
  },
);
