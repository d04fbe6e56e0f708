// Each line lists what to clear away. The input ends when the parent does.
import { rmSync } from 'node:fs';
import { createInterface } from 'node:readline';
import type { Remains } from '../messages.js';
import { killGroup } from './kill-group.js';

let remains: Remains = { pids: [] };
for await (const line of createInterface({ input: process.stdin })) remains = JSON.parse(line) as Remains;

remains.pids.forEach(killGroup);
if (remains.folder) rmSync(remains.folder, { recursive: true, force: true, maxRetries: 3 });
