import { once } from 'node:events';
import { afterAll, describe, expect, it } from '@jest/globals';
import PostalMime, { type Email } from 'postal-mime';
import { SMTPServer } from 'smtp-server';
import { Webhook } from 'standardwebhooks';
import { useDesk } from '../company/desk.js';
import { Client } from '../support/client.js';
import { freePort, until } from '../support/processes.js';
import { onServers } from '../support/servers.js';
import { OWNER, useOwnWorld, ZONES } from '../support/world.js';
import { json, post, usePlanner } from '../writes/planner.js';

const SMTP_PASSWORD = 'the/mail:password';
const mail = { inbox: [] as Email[], refusals: 0 };
const smtp = new SMTPServer({
  allowInsecureAuth: true,
  disabledCommands: ['STARTTLS'],
  disableReverseLookup: true,
  onAuth: ({ password }, _session, done) =>
    done(password === SMTP_PASSWORD ? null : new Error('No.'), { user: 'user' }),
  onRcptTo: (_address, _session, done) =>
    done(
      mail.refusals-- > 0
        ? Object.assign(new Error(`Later, ${SMTP_PASSWORD}.`), { responseCode: 451 })
        : null,
    ),
  async onData(stream, _session, done) {
    mail.inbox.push(await PostalMime.parse(Buffer.concat(await stream.toArray())));
    done();
  },
});
const port = await freePort();
await once(smtp.listen(port, '127.0.0.1'), 'listening');
afterAll(() => void smtp.close());

const world = useOwnWorld({
  TOKENWARD_SMTP_URL: `smtp://user:${encodeURIComponent(SMTP_PASSWORD)}@127.0.0.1:${port}`,
  TOKENWARD_MAIL_FROM: 'Tokenward <tokenward@example.com>',
});
const { run, approve, written } = usePlanner(world);
const HOOKS = 'https://api.example.com/hooks';
const received = (name: string, count = 1) =>
  until(async () => {
    const all = world.standIn.requests.filter(({ path }) => path === `/hooks/${name}`);
    return (
      all.length >= count &&
      all.map(({ headers, body }) => ({ headers: headers as Record<string, string>, text: body.toString() }))
    );
  });

async function withHook<T>(terms: object, during: (hook: { id: string; secret: string }) => Promise<T>) {
  const hook = await world.owner.ok('POST', 'W/webhooks', terms);
  return during(hook).finally(() => world.owner.ok('DELETE', `W/webhooks/${hook.id}`));
}

describe('mail', () => {
  const company = useDesk(world);

  it('tells each person who wants it that a request waits, is retried, and shows its last failure', async () => {
    const quiet = await world.newPerson();
    await quiet.ok('PUT', 'W/mail', { subscribed: false });
    mail.refusals = 1;
    const { request } = await run(
      [post('private-path', { private: true })],
      'planner/run',
      await world.owner.newKey({ name: 'Bot <b>' }),
    );
    const { last_failure } = await until(() =>
      world.owner.ok('GET', 'W/mail').then((state) => state.last_failure && state),
    );
    expect(last_failure.message).toBe('The mail server did not take the mail (EENVELOPE 451).');
    await world.platform.clock.advance(5);
    await until(async () => mail.inbox.length > 0);
    expect(mail.inbox).toMatchObject([
      {
        from: { address: 'tokenward@example.com' },
        to: [{ address: OWNER.email }],
        subject: 'planner/run waits for you in Tokenward',
      },
    ]);
    expect(mail.inbox[0]!.html).toBeUndefined();
    expect(mail.inbox[0]!.text).toContain(
      `Bot <b> asks to make a write with planner/run.\n\nRead it, and answer, at:\n${request.url}\n`,
    );
    expect(JSON.stringify(mail.inbox)).not.toMatch(new RegExp(`private|${request.fingerprint}`));
    expect(world.platform.logs()).not.toMatch(/the(\/|%2F)mail/);
    await world.owner.ok('PUT', 'W/mail', { subscribed: false });
  });

  it('goes only to those who may answer', async () => {
    const [asker, approver, member] = [
      await company.person(),
      await company.person(),
      await company.person('member'),
    ];
    const desk = await company.install({ cloudflare: true });
    await desk.enter(member);
    await desk.connect(asker);
    const mailed = async (action: string, count: number) => {
      const { id } = await desk.call(asker.agent, action);
      const about = () => mail.inbox.filter(({ text }) => text?.includes(id));
      await until(
        async () => about().length >= count && (await world.sql('SELECT FROM deliveries')).length === 0,
      );
      return about()
        .map(({ to }) => to![0]!.address)
        .sort();
    };
    expect(await mailed('add-record', 1)).toEqual([asker.email]);
    expect(await mailed('add-note', 2)).toEqual([asker.email, member.email].sort());
    await world.owner.ok('PUT', `${desk.path}/approvers`, {
      people: [asker.email, approver.email],
      not_caller: true,
    });
    expect(await mailed('add-note', 1)).toEqual([approver.email]);
    await member.ok('PUT', 'W/mail', { subscribed: false });
  });
});

describe('a webhook', () => {
  it('is signed, and says that a request waits and how it ended, with nothing that could answer it', () =>
    withHook(
      { url: `${HOOKS}/plain`, events: ['request.created', 'operation.ended'] },
      async ({ secret }) => {
        const waiting = await run([post('private-path')]);
        await approve(waiting);
        const got = await received('plain', 2);
        const data = { operation_id: waiting.id, url: waiting.request.url };
        expect(got.map(({ text, headers }) => new Webhook(secret).verify(text, headers))).toMatchObject([
          { type: 'request.created', timestamp: expect.any(String), data: { ...data, writes: 1 } },
          { type: 'operation.ended', data: { ...data, status: 'succeeded', write_counts: { sent: 1 } } },
        ]);
        expect(JSON.stringify(got)).not.toMatch(new RegExp(`private|${waiting.request.fingerprint}`));
        expect(await world.dump()).not.toMatch(
          new RegExp(`hooks/plain|${secret.slice(6, 20).replace(/\W/g, '.')}`),
        );
      },
    ));

  it("is retried under the same id, shows its last failure, and keeps a name from being Slack's markup", () =>
    withHook({ url: `${HOOKS}/slack`, events: ['request.created'], format: 'slack' }, async () => {
      const restore = world.standIn.intercept({ path: '/hooks/slack' }, () => (restore(), json(500, {})));
      const { request } = await run(
        [post('a'), post('b')],
        'planner/run',
        await world.owner.newKey({ name: '<!channel> & co' }),
      );
      const listed = await until(() =>
        world.owner.ok('GET', 'W/webhooks').then(({ items }) => items[0].last_failure && items),
      );
      expect(listed).toMatchObject([
        { url: 'https://api.example.com/…', last_failure: { message: 'It answered 500.' } },
      ]);
      await world.platform.clock.advance(5);
      const [first, second] = await received('slack', 2);
      expect(second!.headers['webhook-id']).toBe(first!.headers['webhook-id']);
      expect(JSON.parse(second!.text)).toEqual({
        text: `&lt;!channel&gt; &amp; co asks to make 2 writes with planner/run. <${request.url}|Open in Tokenward>`,
      });
    }));

  it.each([
    'http://api.example.com/',
    'https://127.0.0.1/',
    'https://[::1]/',
    'https://localhost/',
    'https://a.internal/',
    'https://api.example.com:8443/',
    'https://me@api.example.com/',
  ])('cannot be at %s', async (url) =>
    expect(await world.owner.refusal('POST', 'W/webhooks', { url, events: ['audit'] })).toBe(
      '422 invalid_request',
    ),
  );
});

/** The states that the open inbox is sent. */
async function watch({ url, token }: Client) {
  const stop = new AbortController();
  const { body } = await fetch(`${url}/v1/workspaces/default/inbox`, {
    headers: { authorization: `Bearer ${token}` },
    signal: stop.signal,
  });
  const reader = body!.pipeThrough(new TextDecoderStream()).getReader();
  return {
    next: async () => JSON.parse((await reader.read()).value!.slice('data: '.length)),
    close: () => stop.abort(),
  };
}

onServers('two Controllers', () => {
  it("keep an open inbox up to date, and never let more through than a rule's limit", async () => {
    const [port, internal] = [String(await freePort()), String(await freePort())];
    await Promise.all([
      world.platform.add('controller', { TOKENWARD_PORT: port, TOKENWARD_DOOR_PORT: internal }),
      world.platform.add('team', { TOKENWARD_DOOR_URL: `http://127.0.0.1:${internal}` }),
    ]);
    const second = (client: Client) => new Client(`http://localhost:${port}`, client.token);
    const inbox = await watch(second(world.owner));
    const { waiting } = await inbox.next();
    await run([post('a')]);
    expect(await inbox.next()).toMatchObject({ waiting: waiting + 1 });
    inbox.close();

    const rule = {
      effect: 'allow',
      assistant: 'planner',
      host: 'api.example.com',
      limit: { count: 21, seconds: 3_600 },
    };
    await world.owner.ok('POST', 'W/rules', rule);
    // Widens the gap between counting a rule's uses and storing one.
    await world.sql(`CREATE FUNCTION dawdle() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_sleep(0.05); RETURN NEW; END $$;
                     CREATE TRIGGER dawdle BEFORE INSERT ON rule_uses FOR EACH ROW EXECUTE FUNCTION dawdle()`);
    const ended = await Promise.all(
      Array.from({ length: 24 }, (_, n) =>
        run([post(`a/${n}`), post(`b/${n}`)], 'planner/run', n % 2 ? world.agent : second(world.agent)),
      ),
    );
    expect(ended.map(({ status }) => status).sort()).toEqual([
      ...Array(10).fill('succeeded'),
      ...Array(14).fill('waiting'),
    ]);
    expect(written()).toHaveLength(20);
  });
});

it('a webhook hears of a connection that has broken, and of every audit event', () =>
  withHook({ url: `${HOOKS}/all`, events: ['connection.broken', 'audit'] }, async () => {
    await world.intercepting(
      { host: 'api.cloudflare.com' },
      () => json(401, {}),
      () =>
        world.intercepting(
          { path: '/oauth2/token' },
          () => json(400, { error: 'invalid_grant' }, { 'content-type': 'application/json' }),
          () => run([{ call: `GET ${ZONES}` }], 'planner/dns'),
        ),
    );
    const bodies = await until(async () => {
      const all = (await received('all')).map(({ text }) => JSON.parse(text));
      return all.some(({ type }) => type === 'connection.broken') && all;
    });
    expect(bodies.find(({ data }) => data.type === 'webhook.created')).toMatchObject({
      type: 'audit',
      data: { hash: expect.any(String) },
    });
    expect(bodies.find(({ type }) => type === 'connection.broken').data).toMatchObject({
      provider: 'cloudflare',
      url: expect.stringContaining('/assistants/planner'),
    });
  }));
