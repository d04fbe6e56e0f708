import { setTimeout as sleep } from 'node:timers/promises';
import type { Errand } from './evidence.js';
import type { Line } from './lines.js';
import type { Office, Person } from './people.js';
import { callFor, type Task } from './tasks.js';

/** An agent waits longer after each silence. */
const PATIENCE_MS = { first: 2_000, most: 8_000 };
/** From the end of the last fault. */
const GIVE_UP_MS = 90_000;
const PAUSE_MS = 400;

/** Does one task at a time for its person, and calls again unless it is told that something may have been written. */
export class Agent {
  constructor(
    private readonly office: Office,
    private readonly person: Person,
    private readonly line: Line,
  ) {}

  async perform(task: Task): Promise<Errand> {
    const { office, person, line } = this;
    const number = office.errands.length;
    const call = callFor(task, number);
    const account = person.account(call.assistant);
    const errand: Errand = {
      kind: task.kind,
      style: line.style,
      account,
      told: {},
      silences: 0,
      done: false,
    };
    office.errands.push(errand);

    // With no key and no digest, nothing could tell this repeat from a new call.
    let losesReply = task.losesReply && line.style !== 'HTTP with no key';
    let [patience, failures, id] = [PATIENCE_MS.first, 0, ''];
    const began = Date.now();
    const hasTime = () => Date.now() < Math.max(began, office.calmSince) + GIVE_UP_MS;
    for (; !errand.done && hasTime(); losesReply = false) {
      const heard = await (id
        ? line.follow(id, patience)
        : line.call(call, `${number}.${failures}`, patience));
      if (losesReply) errand.silences++;
      else if (typeof heard === 'string') {
        if (heard === 'not_connected') await person.connect(call.assistant);
        if (heard === 'silence') {
          if (!id) errand.silences++;
          // A model forgets its handle, and makes the call again.
          if (line.style === 'MCP') id = '';
          patience = Math.min(2 * patience, PATIENCE_MS.most);
        }
        await sleep(PAUSE_MS);
      } else {
        [id, errand.told[heard.id]] = [heard.id, heard.status];
        if (heard.status === 'waiting') await person.answer(id);
        else if (heard.status === 'failed' || heard.status === 'cancelled') {
          [id, failures] = ['', failures + 1];
          await person.connect(call.assistant);
          await sleep(PAUSE_MS);
        } else errand.done = heard.status !== 'queued' && heard.status !== 'running';
      }
    }
    return errand;
  }
}
