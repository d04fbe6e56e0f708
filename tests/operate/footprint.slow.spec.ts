import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from '@jest/globals';
import { family } from '../../bench/measure.js';
import { type Child, CLI, freePort, inRepo, start } from '../support/processes.js';

const RARELY_NEEDED = [
  '@modelcontextprotocol/client',
  '@nestjs/swagger',
  '@opentelemetry/sdk-trace-base',
  '@simplewebauthn/server',
  'bullmq',
  'esbuild',
  'file-type',
  'iconv-lite',
  'ioredis',
  'nodemailer',
  'oidc-provider',
  'postal-mime',
  'typescript',
];

// `npm run bench -- start` measures what these protect.
(process.platform === 'linux' ? describe : describe.skip)(
  'an embedded `tokenward up` that has just started',
  () => {
    const folder = mkdtempSync(join(tmpdir(), 'tw-'));
    const MODULES_FILE = join(folder, 'modules');
    let command: string[];
    let up: Child;

    beforeAll(async () => {
      command = [CLI, 'up', '--data', join(folder, 'data'), '--port', String(await freePort())];
      up = start(['--import', inRepo('tests/support/list-modules.js'), ...command], { MODULES_FILE });
      await up.said('Tokenward is up');
    });
    afterAll(async () => {
      await up.stop();
      rmSync(folder, { recursive: true });
    });

    it('has imported few files, and no large library that only some requests need', () => {
      const files = [...new Set(readFileSync(MODULES_FILE, 'utf8').match(/^file:.*/gm))];
      // The bundle names each module's file in a comment.
      const bundled = files.flatMap(
        (file) => readFileSync(new URL(file), 'utf8').match(/^\/\/ \.\.\/.*/gm) ?? [],
      );
      const loaded = (name: string) =>
        [...files, ...bundled].some((file) => file.includes(`node_modules/${name}/`));
      expect(['fastify', '@electric-sql/pglite', ...RARELY_NEEDED].filter(loaded)).toEqual([
        'fastify',
        '@electric-sql/pglite',
      ]);
      expect(files.length).toBeLessThan(100);
    });

    it("runs no sandbox, and has the allocator's settings", () => {
      const processes = family(up.pid);
      const read = (pid: number | undefined, file: string) => readFileSync(`/proc/${pid}/${file}`, 'utf8');
      expect(processes.map((pid) => read(pid, 'cmdline')).filter((line) => !line.includes(CLI))).toEqual([]);
      expect(read(processes.at(-1), 'environ')).toContain('MALLOC_TRIM_THRESHOLD_=');
    });

    it('leaves nothing running when it is killed, so that it can be started again', async () => {
      await up.stop('SIGKILL');
      up = start(command, {});
      await up.said('Tokenward is up');
      expect(await up.stop()).toBe(0);
    });
  },
);
