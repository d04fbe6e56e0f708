// The workspace, its people and their agents, and the tasks that wait for an agent.
import { setTimeout as sleep } from 'node:timers/promises';
import { project } from '../support/client.js';
import { OWNER } from '../support/installation.js';
import { Agent } from './agent.js';
import { overHttp, overMcp } from './lines.js';
import { type Office, Person } from './people.js';
import { Provider } from './provider.js';
import type { Stage } from './stage.js';
import { ASSISTANTS, RULES, type Task } from './tasks.js';

const PEOPLE = 4;
const AGENTS_OF_A_STYLE = 2;
const INBOX_MS = 2_000;
const KEY = { rate_limit: 1_000_000 };
const READ: Task = { kind: 'read', personal: true, losesReply: false };

/** A person with one agent, whose account no other traffic uses. */
export type Visitor = Awaited<ReturnType<Traffic['newVisitor']>>;

export class Traffic {
  readonly office: Office;
  readonly people: Person[] = [];
  private owner!: Person;
  private readonly waiting: Task[] = [];
  private readonly idle: Agent[] = [];
  private readonly underWay = new Set<Promise<unknown>>();
  /** One read on each account. */
  private readonly checks: { account: string; read(): Promise<unknown> }[] = [];
  private open = true;

  constructor(private readonly stage: Stage) {
    this.office = {
      stage,
      provider: new Provider(stage.world.standIn),
      errands: [],
      approvals: [],
      calmSince: 0,
    };
  }

  async start() {
    const { stage, office } = this;
    const { owner, standIn } = stage.world;
    const client = { ...standIn.cloudflare.client, enabled_scopes: ['dns.write', 'cache.purge'] };
    await owner.ok('PUT', '/v1/providers/cloudflare/client', client);
    await stage.world.install(await project('writer'));
    await stage.world.install(await project('purger'));
    await owner.install(await project('purger'), `?as=${ASSISTANTS.personal}`);
    await owner.ok('PUT', `W/assistants/${ASSISTANTS.personal}/integrations/cloudflare`, {
      mode: 'personal',
    });
    for (const rule of RULES) await owner.ok('POST', 'W/rules', ruleFor(ASSISTANTS.shared, rule));
    this.owner = new Person(office, owner, '');

    const agent = new Agent(office, this.owner, overHttp(stage, await owner.newKey(KEY), true));
    const shared: [string, Task][] = [
      [ASSISTANTS.shared, { ...READ, personal: false }],
      [ASSISTANTS.format1, { ...READ, kind: 'format 1, unasked' }],
    ];
    for (const [assistant, task] of shared) {
      await this.owner.connect(assistant);
      this.checks.push({ account: this.owner.account(assistant), read: () => agent.perform(task) });
    }
    for (let count = 0; count < PEOPLE; count++) await this.addPerson();
    void this.readInboxes();
  }

  async newVisitor() {
    const { stage, office } = this;
    const client = await stage.world.newPerson('user');
    const person = new Person(office, client, client.id, this.owner);
    await person.connect(ASSISTANTS.personal);
    const agent = new Agent(office, person, overHttp(stage, await client.newKey(KEY), true));
    const visitor = {
      person,
      account: person.account(ASSISTANTS.personal),
      read: () => this.track(agent.perform(READ)),
    };
    this.checks.push(visitor);
    return visitor;
  }

  add(tasks: Task[]) {
    this.waiting.push(...tasks);
    while (this.idle.length > 0 && this.waiting.length > 0) {
      const agent = this.idle.shift()!;
      void this.track(agent.perform(this.waiting.shift()!).then(() => (this.idle.push(agent), this.add([]))));
    }
  }

  get backlog() {
    return this.waiting.length;
  }

  async drain() {
    while (this.underWay.size > 0) await Promise.all(this.underWay);
  }

  /** A connection that is lost may not show it before its next refresh. */
  async refreshEveryAccount() {
    for (const { account } of this.checks) this.office.provider.endAccessTokens(account);
    await Promise.all(this.checks.map(({ read }) => read()));
  }

  close() {
    this.open = false;
  }

  private async addPerson() {
    const { stage, office } = this;
    const { person } = await this.newVisitor();
    this.people.push(person);
    for (const rule of RULES) await person.client.ok('POST', 'W/rules', ruleFor(ASSISTANTS.personal, rule));
    for (let count = 0; count < AGENTS_OF_A_STYLE; count++) {
      const key = () => person.client.newKey(KEY);
      const lines = [
        overHttp(stage, await key(), true),
        overHttp(stage, await key(), false),
        await overMcp(stage, await key(), count % 2 === 0),
      ];
      this.idle.push(...lines.map((line) => new Agent(office, person, line)));
    }
  }

  private async readInboxes() {
    while (this.open)
      await Promise.all([sleep(INBOX_MS), ...this.people.map((person) => person.readInbox())]);
  }

  private track<T>(work: Promise<T>) {
    const tracked = work.finally(() => this.underWay.delete(tracked));
    this.underWay.add(tracked);
    return tracked;
  }
}

const ruleFor = (assistant: string, rule: object) => ({ ...rule, assistant, password: OWNER.password });
