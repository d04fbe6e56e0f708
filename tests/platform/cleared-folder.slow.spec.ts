import { readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from '@jest/globals';
import { project } from '../support/client.js';
import { withPython } from '../support/needs.js';
import { useOwnWorld } from '../support/world.js';

const world = useOwnWorld();

function isPreparedAgain(language: string, assistant: string): void {
  const call = async () => (await world.agent.call(`${assistant}/run`, { program: '[]' })).status;
  const folders = () => {
    const temporary = world.platform.settings.TMPDIR!;
    return readdirSync(temporary)
      .filter((name) => name.startsWith(`tokenward-${language}-`))
      .map((name) => join(temporary, name));
  };
  const files = () =>
    folders()
      .flatMap((folder) => readdirSync(folder, { recursive: true, withFileTypes: true }))
      .filter((entry) => entry.isFile())
      .map(({ parentPath, name }) => join(parentPath, name));

  it('is prepared again after its files, or the whole folder, have been cleared away', async () => {
    await world.install(await project(assistant));
    for (const remains of [files, folders]) {
      expect([await call(), remains().length > 0]).toEqual(['succeeded', true]);
      for (const path of remains()) rmSync(path, { recursive: true });
    }
    expect(await call()).toBe('succeeded');
  });
}

describe('a TypeScript Assistant', () => isPreparedAgain('typescript', 'planner'));
withPython('a Python Assistant', () => isPreparedAgain('python', 'planner-python'));
