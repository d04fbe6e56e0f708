import { type Command, InvalidArgumentError } from 'commander';

export const upTo = (most: number) => (text: string) => {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > most)
    throw new InvalidArgumentError(`Give a number from 1 to ${most}.`);
  return Number(text);
};

export function time(text: string): string {
  const days = /^(\d{1,4})d$/.exec(text)?.[1];
  const date = new Date(
    days ? Date.now() + Number(days) * 86_400_000 : /^\d{4}-\d\d-\d\d/.test(text) ? text : NaN,
  );
  if (Number.isNaN(date.getTime()))
    throw new InvalidArgumentError('Give days, such as 30d, or an ISO date, such as 2030-01-31.');
  return date.toISOString();
}

export function head(text: string): { sequence: number; hash: string } {
  const [, sequence, hash] = /^([1-9]\d{0,14}):([0-9a-f]{64})$/.exec(text.trim()) ?? [];
  if (!hash) throw new InvalidArgumentError('Give SEQUENCE:HASH, as `tokenward audit verify` prints it.');
  return { sequence: Number(sequence), hash };
}

export const STOPPED_DATA = ['--data <dir>', 'the data folder of `up`, which must be stopped'] as const;
export const DATA = [
  '--data <dir>',
  'the data folder of `up`, which must be stopped if its database is embedded',
] as const;
export const INSTALLATION = ['--installation', "the installation's own log, for an operator"] as const;
export const UNCONFINED = [
  '--unconfined-python',
  'run Python with no sandbox; for your own code only',
] as const;
export const INPUT = ['--input <json>', "the Action's input", '{}'] as const;
export const FILE = ['--file <path>', "the file for the Action's file parameter"] as const;

export const client = (parent: Command, usage: string, description: string): Command =>
  parent
    .command(usage)
    .description(description)
    .option('--workspace <id>', 'the workspace (default: the one chosen at login)')
    .option('--json', 'print JSON on stdout');

/** For a command that may need the person, and not just the stored token. */
export const inPerson = (...parameters: Parameters<typeof client>): Command =>
  client(...parameters)
    .option('--password-stdin', 'read the password from stdin')
    .option('--code <code>', 'a code from your authenticator app, if you have one');
