import { Argument, type Command, InvalidArgumentError, Option } from 'commander';
import { parsePosition, type Position } from '../audit-position.js';

export const upTo = (most: number) => (text: string) => {
  if (!/^[1-9]\d*$/.test(text) || Number(text) > most)
    throw new InvalidArgumentError(`Give a number from 1 to ${most}.`);
  return Number(text);
};

const time = (direction: 1 | -1) => (text: string) => {
  const days = /^(\d{1,4})d$/.exec(text)?.[1];
  const date = new Date(
    days ? Date.now() + direction * Number(days) * 86_400_000 : /^\d{4}-\d\d-\d\d/.test(text) ? text : NaN,
  );
  if (Number.isNaN(date.getTime()))
    throw new InvalidArgumentError('Give days, such as 30d, or an ISO date, such as 2030-01-31.');
  return date.toISOString();
};

export const another = (value: string, earlier: string[] = []): string[] => [...earlier, value];

export const seconds = upTo(31_536_000);

export const oneOf = (name: string, choices: string[]): Argument =>
  new Argument(name, choices.join(' or ')).choices(choices);

export function head(text: string): Required<Position> {
  const { sequence, hash } = parsePosition(text) ?? {};
  if (!sequence || !hash)
    throw new InvalidArgumentError('Give SEQUENCE:HASH, as `tokenward audit verify` prints it.');
  return { sequence, hash };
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

export const EXPIRES = ['--expires <when>', 'days, such as 30d, or an ISO date', time(1)] as const;
export const SINCE = ['--since <when>', 'days ago, such as 7d, or an ISO date', time(-1)] as const;
export const UNTIL = ['--until <when>', 'days ago, or an ISO date', time(-1)] as const;
export const SEARCH = ['--search <text>', 'only those with this text'] as const;
export const YES = ['--yes', 'do not ask first'] as const;

export const workspaceOption = (): Option =>
  new Option('--workspace <id>', 'the workspace (default: the one chosen at login)').env(
    'TOKENWARD_WORKSPACE',
  );

const calling = (parent: Command, usage: string, description: string, { hidden = false } = {}): Command =>
  parent
    .command(usage, { hidden })
    .description(description)
    .addOption(workspaceOption())
    .option('--json', 'print JSON on stdout');

export const client = (...parameters: Parameters<typeof calling>): Command =>
  calling(...parameters).hook('preAction', async (command) => {
    if (command.opts().workspace === undefined)
      command.setOptionValue(
        'workspace',
        await (await import('../client/key-workspace.js')).workspaceOfKey(),
      );
  });

/** For a command that may need the person, and not just the stored token. */
export const inPerson = (...parameters: Parameters<typeof calling>): Command =>
  calling(...parameters)
    .option('--password-stdin', 'read the password from stdin')
    .option('--code <code>', 'a code from your authenticator app, if you have one');

export const paged = (command: Command, limit?: number): Command =>
  command
    .option('--limit <number>', `how many${limit ? '' : ' (default: all)'}`, upTo(1_000_000), limit)
    .option('--cursor <cursor>', 'go on from where a shorter list ended');

/** For a command that asks before it acts at a terminal, but that a script may run without `--yes`. */
export const askingAtTerminal = (command: Command): Command =>
  command.option(...YES).setOptionValue('yes', !(process.stdin.isTTY && process.stderr.isTTY));

type Handler = (...parameters: never[]) => unknown;

/** Gives a module's functions as handlers, and imports it only when one of them runs. */
export function lazily<Module>(load: () => Promise<Module>) {
  return (name: { [Name in keyof Module]: Module[Name] extends Handler ? Name : never }[keyof Module]) =>
    async (...parameters: unknown[]): Promise<void> => {
      await ((await load())[name] as Handler)(...(parameters as never[]));
    };
}
