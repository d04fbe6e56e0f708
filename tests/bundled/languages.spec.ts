import { readdirSync } from 'node:fs';
import { describe, expect, it } from '@jest/globals';
import { withPython } from '../support/needs.js';
import { CLI, inRepo, runToEnd } from '../support/processes.js';

const shipsAllEight = (name: string) =>
  it(`${name} ships all eight languages, with nothing missing or stale`, async () => {
    const dir = inRepo(`assistants/${name}`);
    expect(readdirSync(`${dir}/locales`).join(' ').replaceAll('.json', '')).toContain('ar de es fr ja pt zh');
    expect(await runToEnd([CLI, 'check', dir, '--json'], {})).toMatchObject({ code: 0, stderr: '' });
  });

describe('bundled in TypeScript', () => ['cloudflare', 'github'].forEach(shipsAllEight));
withPython('bundled in Python', () => void shipsAllEight('resend'));
