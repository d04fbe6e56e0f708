// Starting a platform takes seconds, so suites share one and each takes a workspace of its own. A Jest worker runs one
// suite at a time, and has a platform to itself: a suite may move its clock, and is the only user of its proxy's port.
import { spawn } from 'node:child_process';
import { existsSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StandInOptions } from '@tokenward/stand-in';
import { ClockFile } from './clock-file.js';
import type { RunningPlatform } from './platform.js';
import { inRepo, until } from './processes.js';

export const QUEUE_LIMIT = 60;

export interface SharedState extends Pick<RunningPlatform, 'url' | 'settings'> {
  pid: number;
  databaseUrl: string;
  standIn: StandInOptions;
}

export async function sharedPlatform(): Promise<RunningPlatform & { standIn: StandInOptions }> {
  const stem = join(process.env.TEST_RUN_FOLDER!, process.env.JEST_WORKER_ID!);
  const [stateFile, logFile] = [`${stem}.json`, `${stem}.log`];
  const log = () => readFileSync(logFile, 'utf8');
  if (!existsSync(stateFile)) {
    const output = openSync(logFile, 'a');
    const host = spawn(
      process.execPath,
      ['--import', 'tsx', inRepo('tests/support/platform-host.ts'), stateFile],
      {
        cwd: inRepo(''),
        env: process.env,
        stdio: ['ignore', output, output],
      },
    );
    host.unref();
    await until(() => {
      if (host.exitCode !== null) throw new Error(`The platform did not start: ${log()}`);
      return existsSync(stateFile);
    });
  }
  const state: SharedState = JSON.parse(readFileSync(stateFile, 'utf8'));
  const earlier = log().length;
  return {
    ...state,
    clock: new ClockFile(state.settings.CLOCK_FILE!),
    databaseUrl: async () => state.databaseUrl,
    logs: () => log().slice(earlier),
  };
}
