import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

export default function () {
  process.env.TEST_RUN_FOLDER = mkdtempSync(join(tmpdir(), 'tw-run-'));
  process.env.TEST_RUN_PID = String(process.pid);
}
