import * as clack from '@clack/prompts';
import type { Request, Write } from '@tokenward/api';
import { isTable, own, visible } from '@tokenward/schemas';
import { askOnce } from './ask.js';
import { inert, style, tell } from './terminal.js';

type Shown = Pick<
  Write,
  'id' | 'method' | 'url' | 'headers' | 'body' | 'json' | 'bytes' | 'digest' | 'title' | 'before' | 'keyed'
>;
export interface ShownPlan extends Pick<Request, 'more_may_follow' | 'note' | 'again'> {
  writes: Shown[];
}

const AGAIN = {
  changed: 'Something changed at the provider after the last approval, so this is asked again.',
  diverged: 'The Action did not make the writes that were approved. It made these, and they were not sent.',
  forgot: 'The Action did not make again a write that has been sent. These may repeat it.',
};

/** On one line, so that nobody's text can pass for another write. */
const line = (value: unknown): string =>
  visible(typeof value === 'string' ? value : JSON.stringify(value), Infinity);

export function planLines({ writes, more_may_follow, note, again }: ShownPlan): string[] {
  return [
    ...(again ? [style.yellow(AGAIN[again])] : []),
    ...writes.flatMap((write, index) => [
      `${index + 1}. ${(write.method === 'DELETE' ? style.red : style.bold)(line(write.title))}`,
      ...detailsOf(write).map((detail) => `     ${detail}`),
    ]),
    ...(more_may_follow ? ['More may follow. It would be asked for in its turn.'] : []),
    ...(note
      ? [
          "The Action's own words:",
          ...inert(note)
            .split('\n')
            .map((words) => `  > ${words}`),
        ]
      : []),
  ];
}

function detailsOf({ method, url, headers, body, json, bytes, digest, before, keyed }: Shown): string[] {
  const value: unknown = json ? JSON.parse(body ?? '') : undefined;
  const was = isTable(before) ? before : {};
  const change = ([name, now]: [string, unknown]): string => {
    const old = JSON.stringify(own(was, name));
    return line(`${name}: ${old && old !== JSON.stringify(now) ? `${old} → ` : ''}${JSON.stringify(now)}`);
  };
  return [
    style.dim(line(`${method} ${url}`)),
    ...Object.entries(headers).map(([name, text]) => style.dim(line(`${name}: ${text}`))),
    ...(isTable(value) ? Object.entries(value).map(change) : body === undefined ? [] : [line(body)]),
    ...(bytes === undefined ? [] : [`${bytes} bytes that are not text, with the SHA-256 ${digest}`]),
    ...(keyed
      ? ['If no reply comes, it is sent again. Its creator says that the provider ignores a repeat.']
      : []),
    ...(before !== undefined && (method !== 'PATCH' || !isTable(value))
      ? [`At present: ${line(before)}`]
      : []),
  ];
}

export function showPlan(plan: ShownPlan, facts: string[]): void {
  const count = plan.writes.length === 1 ? '1 write' : `${plan.writes.length} writes`;
  tell(
    style.bold(`A plan of ${count}. Nothing of it has been sent.`),
    ...facts.map(line),
    '',
    ...planLines(plan),
    '',
  );
}

/** Gives the ids of the writes to leave out, or the reason for a denial. */
export async function askPlan({ writes }: ShownPlan): Promise<{ skip: string[] } | { reason: string }> {
  const output = process.stderr;
  const options = [
    { value: 'deny', label: 'Deny' },
    { value: 'approve', label: 'Approve' },
    ...(writes.length > 1 ? [{ value: 'some', label: 'Leave some out, and approve the rest' }] : []),
  ];
  const choice = await askOnce(() => clack.select({ message: 'Send these writes?', options, output }));
  if (choice === 'approve') return { skip: [] };
  if (choice === 'deny')
    return {
      reason: await askOnce(() =>
        clack.text({ message: 'Why? The agent is told.', defaultValue: '', output }),
      ),
    };
  const each = writes.map(({ id, title }, index) => ({ value: id, label: `${index + 1}. ${line(title)}` }));
  const message = 'Which are left out? The Action may stop at the first of them.';
  return {
    skip: await askOnce(() => clack.multiselect({ message, options: each, required: false, output })),
  };
}
