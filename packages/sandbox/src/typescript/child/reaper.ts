// Each line lists the processes to kill. The input ends when the parent does.
import { createInterface } from 'node:readline';

let pids: number[] = [];
for await (const line of createInterface({ input: process.stdin })) pids = JSON.parse(line) as number[];

for (const pid of pids) {
  try {
    process.kill(pid, 'SIGKILL');
  } catch {
    // An idle child leaves by itself.
  }
}
