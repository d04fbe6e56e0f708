import { jest } from '@jest/globals';
// From the build, since Jest cannot transform `import = require`.
import { describeJob } from '../dist/typescript/describe.js';
import { jobOf, TYPESCRIPT } from '../src/typescript/front-end.js';

/** Starting a child costs more than most tests, so they call what it runs. Those about its caps start one. */
export function readInProcess(): void {
  jest.spyOn(TYPESCRIPT, 'describe').mockImplementation(async (files, _sandbox, _first, format) => ({
    ok: true,
    value: JSON.parse(JSON.stringify(describeJob(jobOf(files, format)))),
  }));
}
