import { afterEach, beforeAll, expect, it } from '@jest/globals';
import type { Locator, Page } from 'playwright-core';
import { project } from '../support/client.js';
import { withChromium } from '../support/needs.js';
import { gate, until } from '../support/processes.js';
import { OWNER } from '../support/world.js';
import { API, json, post, usePlanner } from '../writes/planner.js';
import {
  enter,
  expectAccessible,
  expectInViewWithFocus,
  expectTouchable,
  follow,
  newPhone,
  press,
  sees,
  shown,
  visit,
} from './browser.js';
import {
  browser,
  call,
  card,
  dialog,
  open,
  row,
  useBrowser,
  useInstallation,
  useWorkspace,
  world,
  WRITE,
} from './installation.js';

const ASKER = `
import { action, type Context, type Integer } from '@tokenward/sdk';

interface Input {
  /** @maximum 100 */
  count: Integer;
  /** @maxLength 3 */
  code: string;
}

export const run = action(
  { description: 'Ask two things.', effect: 'read_only', humanRequests: ['input:select', 'input:text'] },
  async (input: Input, ctx: Context): Promise<{ count: number }> => {
    const words = { title: 'Which plan?', description: 'Pick one.', label: 'Plan' };
    const options = [
      { value: 'free', label: 'Free', description: 'Costs nothing.' },
      { value: 'pro', label: 'Pro', description: 'Bills the card monthly.' },
    ];
    await ctx.requestInput({ kind: 'select', ...words, options });
    await ctx.requestInput({ kind: 'text', ...words, title: 'Why?', label: 'Reason', maxLength: 5 });
    return { count: input.count };
  },
);
`;

useInstallation();

withChromium('work in the console, on a phone with a slow link', () => {
  useBrowser();
  useWorkspace();
  const { run, written } = usePlanner(world);
  let phone: Page;

  async function signedInPhone(locale?: string) {
    const tab = await newPhone(browser, world, locale);
    await tab.clock.install();
    await tab.goto('/');
    await enter(tab);
    await tab.getByRole('navigation').waitFor();
    return tab;
  }
  beforeAll(async () => {
    await world.install(await project('typed', { 'actions/ask.ts': ASKER }));
    phone = await signedInPhone();
  });
  afterEach(async () => {
    await phone.unrouteAll();
    await visit(phone, '/blank');
  });

  const button = (name: string, within: Page | Locator = phone) =>
    within.getByRole('button', { name, exact: true });
  const status = (text: string | RegExp) => phone.getByRole('status').filter({ hasText: text });
  const statusOf = async ({ id }: { id: string }) => (await world.owner.wait(id)).status;
  const topOf = (locator: Locator) =>
    locator.evaluate((element) => element.getBoundingClientRect().y + scrollY);

  /** A finger does not wait for a button to be ready, as Playwright's own tap would. */
  async function fingerOn(locator: Locator) {
    await locator.evaluate((element) => element.scrollIntoView({ block: 'center' }));
    const { x, y, width, height } = (await locator.boundingBox())!;
    return () => phone.touchscreen.tap(x + width / 2, y + height / 2);
  }

  /** Holds requests to an address until the function that it gives is called. */
  async function hold(address: string) {
    const { opened, open: release } = gate();
    await phone.route(address, (route) => opened.then(() => route.continue()).catch(() => undefined));
    return release;
  }

  it('takes no tap on Send for the approval below it, however often it comes', async () => {
    const [question, approval] = [await run([{ ask: 'Who?' }]), await call('approved', WRITE)];
    await visit(phone, '/inbox');
    const approve = await shown(button('Approve'));
    await (await shown(card(phone).getByRole('radio'))).check();
    await button('Send').tap({ trial: true });
    await expectTouchable(phone);
    const [tap, before] = [await fingerOn(button('Send')), await topOf(approve)];
    await until(async () => (await tap(), status('Succeeded').isVisible()));
    expect(await topOf(approve)).toBeCloseTo(before, 0);
    await tap();
    expect([await statusOf(question), await statusOf(approval), written()]).toEqual([
      'succeeded',
      'waiting',
      [],
    ]);
  });

  it('takes no answer on a card that has just moved, until it has been still', async () => {
    await call('approved');
    await visit(phone, '/inbox');
    await button('Approve').tap({ trial: true });
    await phone.clock.pauseAt(await phone.evaluate(() => Date.now() + 2_000));
    // The warning of it comes above the cards.
    const uncertain = await call('unasked', WRITE, 'raise');
    await until(async () => (await phone.clock.runFor(10), button('Approve').isDisabled()));
    expect(await button('Deny').isDisabled()).toBe(true);
    await phone.clock.resume();
    await press(phone, 'Deny');
    await sees(status('Denied'), 'A person said no.');
    expect(await phone.getByText('Nothing is waiting').count()).toBe(0);

    await follow(phone, 'Check and settle them');
    await sees(phone, 'writer/unasked');
    await expectInViewWithFocus(phone.getByRole('group', { name: 'Operations' }));
    await world.owner.ok('POST', `W/operations/${uncertain.id}/settlement`, { outcome: 'occurred' });
  });

  it('leaves the focus with someone who has gone on to type in the next card', async () => {
    await call('approved');
    await call('password');
    await visit(phone, '/inbox');
    const password = await shown(phone.getByLabel('Your Tokenward password'));
    await shown(card(phone).nth(1));
    const release = await hold('**/response');
    await press(card(phone).first(), 'Deny');
    await password.fill('half a pass');
    release();
    await (await phone.waitForResponse('**/response')).finished();
    await shown(status('Denied'));
    await phone.evaluate(() => new Promise(requestAnimationFrame));
    await expectInViewWithFocus(password);
  });

  it('says that a colleague settled a write first', async () => {
    const uncertain = await call('unasked', WRITE, 'raise');
    await open(uncertain, phone);
    const release = await hold('**/settlement');
    await press(phone, 'It did not happen');
    await press(dialog(phone), 'It did not happen');
    await world.owner.ok('POST', `W/operations/${uncertain.id}/settlement`, { outcome: 'occurred' });
    release();
    await shown(status('Succeeded'));
    await expectInViewWithFocus(phone.getByRole('alert').filter({ hasText: 'settled already' }));
  });

  it('says that a denial came after a colleague had approved, and what was written', async () => {
    const [colleague, waiting] = [await world.newPerson(), await call('approved', WRITE)];
    await visit(phone, '/inbox');
    const release = await hold('**/response');
    await press(phone, 'Deny');
    await colleague.respond(waiting, { value: true });
    release();
    await expectInViewWithFocus(status('Your answer was not used'));
    for (const fact of ['Succeeded', 'Sent: 1', `Approved by ${colleague.account.email}`])
      await sees(status('Your answer was not used'), fact);
    await expectAccessible(phone);
  });

  it('keeps the card of what was approved and failed, and of what lost its connection', async () => {
    await call('approved', 'raise');
    await call('approved');
    await visit(phone, '/inbox');
    await shown(card(phone).nth(1));
    await press(card(phone).first(), 'Approve');
    await expectInViewWithFocus(status('Failed'));
    await world.owner.ok('DELETE', 'W/assistants/writer/integrations/cloudflare');
    await sees(status('Cancelled'), 'Its connection has ended');
    await world.connect('writer');
    await press(phone, 'Clear ended');
    await status('Failed').waitFor({ state: 'detached' });
  });

  it('says on the page and in the list that a refused write wrote nothing', async () => {
    await open(await run([post('refused', { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6, g: 7, h: 8 })]), phone);
    await world.intercepting(
      { method: 'POST', path: '/refused' },
      () => json(422, {}),
      async () => {
        await press(phone, 'Approve');
        await expectInViewWithFocus(status('Nothing was written'));
      },
    );
    await sees(status('Nothing was written'), 'Refused by the provider: 1');
    await visit(phone, '/activity?q=refused');
    await sees(row('planner/run', phone), 'Nothing was written');
    expect(await row('Succeeded', phone).count()).toBe(0);
  });

  it('shows a failure to answer at the field, or else in view', async () => {
    await open(await call('password'), phone);
    const password = await shown(phone.getByLabel('Your Tokenward password'));
    await password.fill('not the password');
    await press(phone, 'Approve');
    await sees(card(phone).getByRole('alert'), 'That was not accepted.');
    await expectInViewWithFocus(password);
    await phone.route('**/v1/**', (route) => route.abort('internetdisconnected'));
    await phone.context().setOffline(true);
    await press(phone, 'Deny');
    await expectInViewWithFocus(
      card(phone).getByRole('alert').filter({ hasText: 'This device is offline.' }),
    );
    await phone.context().setOffline(false);
  });

  it('sends what was typed or says why not at the field, and shows descriptions and earlier answers', async () => {
    await visit(phone, '/assistants/typed');
    await press(row('Ask two things', phone), 'Try');
    const [count, code] = ['count', 'code'].map((name) => dialog(phone).getByLabel(name, { exact: true }));
    for (const [typed, problem] of [
      ['250', 'The most is 100.'],
      ['1e3', 'The most is 100.'],
      ['2.5', 'Enter a whole number.'],
    ] as const) {
      await count!.fill(typed);
      await press(phone, 'Run');
      await sees(dialog(phone), problem);
      await expectInViewWithFocus(count!);
    }
    await count!.fill('1e1');
    await code!.fill('four');
    await press(phone, 'Run');
    await sees(dialog(phone).getByRole('alert'), 'input.code');
    await expectInViewWithFocus(code!);
    await expectTouchable(phone);
    await code!.fill('ok');
    await press(phone, 'Run');

    await sees(card(phone), 'Bills the card monthly.');
    await card(phone).getByRole('combobox').selectOption('pro');
    await press(phone, 'Send');
    for (const fact of ['Answers given', 'Bills the card monthly.']) await sees(card(phone), fact);
    const reason = card(phone).getByRole('textbox');
    await reason.fill('too long');
    await press(phone, 'Send');
    await shown(card(phone).getByRole('alert'));
    await expectInViewWithFocus(reason);
    await reason.fill('need');
    await press(phone, 'Send');
    await expectInViewWithFocus(status('Succeeded'));
    for (const fact of ['Bills the card monthly.', /^need$/]) await sees(phone, fact);
    const { items } = await world.owner.ok('GET', 'W/operations?assistant=typed');
    expect(items).toHaveLength(1);
    expect((await world.owner.wait(items[0].id)).input).toEqual({ count: 10, code: 'ok' });
  });

  it('makes no rule with a limit other than the one typed', async () => {
    const waiting = await run([post('limited')]);
    await open(waiting, phone);
    await (await shown(phone.getByLabel('Allow writes like these from now on'))).check();
    const limit = phone.getByLabel('Writes a day, at most');
    await limit.fill('2.5');
    await press(phone, 'Approve');
    await sees(card(phone), 'Enter a whole number, 1 or more.');
    await expectInViewWithFocus(limit);
    await expectTouchable(phone);
    expect([await statusOf(waiting), (await world.owner.ok('GET', 'W/rules')).items]).toEqual([
      'waiting',
      [],
    ]);
  });

  it('says what an agent changed on a day and who approved, though its key is gone', async () => {
    const agent = await world.owner.newKey({ name: 'Night shift' });
    const write = async (path: string, by = agent) =>
      (await world.owner.respond(await run([post(path)], 'planner/run', by), { value: true })).body;
    const [then, others] = [await write('then'), await write('others', world.agent)];
    const read = await run([], 'planner/run', agent);
    await write('now');
    await world.sql(`UPDATE operations SET created_at = '2020-02-03T12:00Z' WHERE id = ANY($1)`, [
      [then.id, others.id, read.id],
    ]);
    await world.owner.ok('DELETE', `W/keys/${then.caller.id}`);
    await visit(phone, '/activity');
    await phone.getByRole('combobox', { name: 'Asked by' }).fill('night');
    await phone.getByRole('option', { name: 'Night shift' }).click();
    await phone.getByLabel('Writes').selectOption('Wrote something');
    await phone.getByLabel('Day').fill('2020-02-03');
    await sees(row('api.example.com/then', phone), `Approved by ${OWNER.email}`);
    expect(await row(/./, phone).count()).toBe(1);
    await expectAccessible(phone);
    await expectTouchable(phone);

    await visit(phone, '/activity/audit');
    await phone.getByLabel('Event').selectOption('Provider call');
    await phone.getByLabel('Search').fill('/then');
    await until(async () => (await row(/./, phone).count()) === 1);
    await sees(row('actor: Night shift', phone), `approved_by: ${OWNER.email}`);
    await expectAccessible(phone);
  });

  it('explains a stop that is too late, and names who stopped', async () => {
    async function whileWriting(
      waiting: Parameters<typeof world.owner.respond>[0],
      act: (finish: () => void) => Promise<void>,
    ) {
      const { opened, open: finish } = gate();
      await world.intercepting(
        { method: 'POST', path: '/slow' },
        (_, next) => opened.then(next),
        async () => {
          const answered = world.owner.respond(waiting, { value: true });
          await until(
            async () => (await world.owner.ok('GET', `W/operations/${waiting.id}`)).write_counts.unknown,
          );
          await open(waiting, phone);
          await press(phone, 'Stop');
          await act(finish);
          await answered;
        },
      );
    }
    await whileWriting(await run([post('slow'), post('next')]), async (finish) => {
      await press(dialog(phone), 'Stop');
      await sees(status('Running'), 'It was asked to stop.');
      finish();
      await sees(status('Partly done'), `It was cancelled by ${OWNER.email}.`);
    });
    await whileWriting(await call('approved', `POST ${API}/slow`), async (finish) => {
      await shown(dialog(phone));
      finish();
      await sees(dialog(phone), 'It is too late to stop it');
      await sees(dialog(phone), 'Sent: 1');
    });
  });

  it("times a request by the server's clock", async () => {
    const tab = await signedInPhone();
    await tab.clock.setSystemTime(Date.now() + 6 * 60_000);
    const waiting = await call('approved');
    await open(waiting, tab);
    const [minutes = 0] = (await (await shown(tab.getByRole('timer'))).innerText()).split(':').map(Number);
    expect(Math.abs(minutes - (Date.parse(waiting.request.expires_at) - Date.now()) / 60_000)).toBeLessThan(
      1.5,
    );
    await tab.close();
  });

  it.each(['ar', 'ja'])('fits in %s, and ids keep their direction', async (locale) => {
    const tab = await signedInPhone(locale);
    await call('approved', WRITE);
    await run([post('things', { name: 'hello/*' })]);
    for (const path of ['/inbox', '/activity?assistant=planner', '/activity/audit']) {
      await visit(tab, path);
      await shown(tab.getByText('planner').locator('visible=true').and(tab.locator('bdi')).first());
      await expectAccessible(tab);
      await expectTouchable(tab);
      const directions = await tab
        .locator('.verbatim')
        .evaluateAll((all) => all.map((one) => getComputedStyle(one).direction));
      expect(new Set(directions)).toEqual(new Set(['ltr']));
    }
    await tab.close();
  });

  it('counts 105 waiting requests, and reaches the last', async () => {
    for (let batch = 0; batch < 13; batch++)
      await Promise.all(Array.from({ length: 8 }, () => call('approved')));
    const last = await call('approved', 'the last');
    await visit(phone, '/inbox');
    await sees(phone, 'Requests waiting: 105');
    const count = await sees(phone.getByRole('navigation'), '105');
    expect(await count.evaluate(({ scrollWidth, clientWidth }) => scrollWidth - clientWidth)).toBe(0);
    for (let cards = 20; cards < 105; cards += 20) {
      await shown(card(phone).nth(cards - 1));
      await press(phone, 'Show more');
    }
    await until(async () => (await card(phone).count()) === 105);
    await press(card(phone).filter({ hasText: 'the last' }), 'Deny');
    await expectInViewWithFocus(status('Denied'));
    expect(await statusOf(last)).toBe('denied');
  });
});
