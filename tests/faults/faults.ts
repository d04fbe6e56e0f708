import type { OwnServers } from '../support/own-servers.js';
import type { AppName } from '../support/platform.js';
import type { Disk } from './disks.js';
import { APPS, COPIES, descendantsOf, signal, type Stage } from './stage.js';
import { within } from './waiting.js';

/** Longer than an attempt, a job's lock, a transaction, and the leases of a refresh and of an audit feed. */
const FROZEN_SECONDS = 40;
const FULL_SECONDS = 8;
const DOWN_SECONDS = 1;
/** Redis says the second if a part of its write fitted. */
const OUT_OF_SPACE = /No space left on device|Short write/;
const NAMES: Record<AppName, string> = { controller: 'Controller', team: 'Team', 'oauth-broker': 'broker' };

export interface Fault {
  name: string;
  /** Why it cannot be done on this machine. */
  whyNot?: string;
  killsBroker?: boolean;
  /** It leaves another copy, which must serve meanwhile. */
  leavesCopy?: boolean;
  seconds: number;
  /** Brings the work that is to be caught in flight to the victim. */
  aim?(): Promise<unknown>;
  strike(): unknown;
  /** It is not mended before this holds, so that it cannot pass unfelt. */
  isFelt?(): boolean | Promise<boolean>;
  mend?(): unknown;
}

export const faultsOf = (stage: Stage): Fault[] =>
  stage.servers
    ? [
        ...APPS.flatMap((app) => ofApp(stage, app)),
        ...ofSandboxes(stage, () => stage.copies.team.map(({ pid }) => pid)),
        ...ofServer(stage, 'PostgreSQL', stage.servers.postgres, stage.disks.postgres),
        ...ofServer(stage, 'Redis', stage.servers.redis, stage.disks.redis),
        ...flushes(stage, stage.servers),
      ]
    : [...ofEmbedded(stage), ...ofSandboxes(stage, () => [stage.embedded.pid])];

function ofApp(stage: Stage, app: AppName): Fault[] {
  const kill = (name: string, copies: number[]): Fault => ({
    name: `kill ${name}`,
    killsBroker: app === 'oauth-broker',
    seconds: DOWN_SECONDS,
    aim: () => stage.steer(app, copies),
    async strike() {
      await Promise.all(copies.map((copy) => stage.kill(stage.copies[app][copy]!)));
      await stage.steer(app, COPIES);
    },
    mend: () => Promise.all(copies.map((copy) => stage.revive(app, copy))),
  });
  let letAppend: (() => Promise<void>) | undefined;
  const freeze: Fault = {
    name: `freeze a ${NAMES[app]}`,
    leavesCopy: true,
    seconds: FROZEN_SECONDS,
    async aim() {
      await stage.steer(app, [0]);
      // So it freezes with the lock that the other one needs.
      if (app === 'controller') letAppend = await stage.holdAppends();
    },
    async strike() {
      stage.freeze([stage.copies[app][0]!.pid]);
      await letAppend?.();
      await stage.steer(app, [1]);
    },
    async mend() {
      stage.thaw();
      await stage.steer(app, COPIES);
    },
  };
  return [
    ...COPIES.map((copy) => kill(`${NAMES[app]} ${copy + 1}`, [copy])),
    kill(`every ${NAMES[app]}`, COPIES),
    freeze,
  ];
}

function ofSandboxes(stage: Stage, parents: () => number[]): Fault[] {
  const sandboxes = () => parents().flatMap(descendantsOf);
  return [
    { name: 'kill the sandboxes', seconds: DOWN_SECONDS, strike: () => signal(sandboxes(), 'SIGKILL') },
    {
      name: 'freeze the sandboxes',
      // They hold no lease. This outlasts an attempt, and the sweeper's taking it over.
      seconds: FROZEN_SECONDS / 2,
      strike: () => stage.freeze(sandboxes()),
      mend: () => stage.thaw(),
    },
  ];
}

function ofServer(stage: Stage, name: string, server: OwnServers['redis'], disk: Disk): Fault[] {
  return [
    { name: `restart ${name}`, seconds: DOWN_SECONDS, strike: server.stop, mend: server.start },
    freezing(stage, name, server.pid),
    {
      ...filling(`${name}'s disk`, disk, () => OUT_OF_SPACE.test(server.log())),
      async mend() {
        disk.free();
        // PostgreSQL gives up if it cannot write its log, and compose then starts it again.
        if (await within(1, server.hasExited)) await server.start();
      },
    },
  ];
}

const flushes = (stage: Stage, { flushRedis }: OwnServers): Fault[] => [
  { name: 'flush Redis', seconds: DOWN_SECONDS, strike: flushRedis },
  // Team queues a report only when no Controller takes it.
  {
    name: 'flush unread reports',
    seconds: 3,
    strike: () => Promise.all(stage.copies.controller.map((copy) => stage.kill(copy))),
    mend: () => flushRedis().then(() => Promise.all(COPIES.map((copy) => stage.revive('controller', copy)))),
  },
];

function ofEmbedded(stage: Stage): Fault[] {
  const kill = (name: string, others: () => number[]): Fault => ({
    name,
    killsBroker: true,
    seconds: DOWN_SECONDS,
    strike() {
      const pids = others();
      const killed = stage.kill(stage.embedded);
      signal(pids, 'SIGKILL');
      return killed;
    },
    mend: () => stage.reviveEmbedded(),
  });
  const saysFull = async () =>
    (await stage.ask(stage.world.anyone, 'GET', '/readyz'))?.text.includes('disk is full') === true;
  return [
    kill('kill the process', () => []),
    kill('kill the process and its sandboxes', () => descendantsOf(stage.embedded.pid)),
    freezing(stage, 'the process', () => stage.embedded.pid),
    filling("the data folder's disk", stage.disks.embedded, saysFull),
  ];
}

const freezing = (stage: Stage, name: string, pid: () => number): Fault => ({
  name: `freeze ${name}`,
  seconds: FROZEN_SECONDS,
  strike: () => stage.freeze([pid()]),
  mend: () => stage.thaw(),
});

const filling = (name: string, disk: Disk, isFelt: NonNullable<Fault['isFelt']>): Fault => ({
  name: `fill ${name}`,
  whyNot: disk.whyNot,
  seconds: FULL_SECONDS,
  strike: () => disk.fill(),
  isFelt: () => (disk.topUp(), isFelt()),
  mend: () => disk.free(),
});
