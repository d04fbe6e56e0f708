import { beforeAll, expect, it } from '@jest/globals';
import { TOTP } from 'otpauth';
import type { Route } from 'playwright-core';
import { OWNER } from '../support/world.js';
import { addAuthenticator, expectAccessible, press, sees, visit } from './browser.js';
import { call, card, dialog, ends, open, page, row, world, WRITE } from './installation.js';

export function requests() {
  beforeAll(async () => void (await world.installWriter()));

  it('is approved with a passkey, whose assertion is good once and for one operation', async () => {
    await addAuthenticator(page);
    await visit(page, '/settings/security');
    await press(page, 'Add a passkey');
    await dialog().getByLabel('Name').fill('Laptop');
    await dialog().locator('[name=password]').fill(OWNER.password);
    await press(page, 'Continue');
    await row('Laptop').waitFor();

    const [first, other] = [await call('passkey', WRITE), await call('passkey', WRITE)];
    const refusal = async (operation: typeof first, assertion: object) =>
      (await world.owner.respond(operation, { assertion })).body.code;
    const challenge = ({ id }: typeof first) => world.owner.ok('POST', `W/operations/${id}/challenge`);
    await challenge(other);
    await open(first);
    // The assertion is tried on the other operation while it is still unused, and then goes on its way.
    const held = new Promise<Route>((resolve) => void page.route('**/response', resolve, { times: 1 }));
    await press(page, 'Approve with a passkey');
    const route = await held;
    const { assertion } = route.request().postDataJSON();
    expect(await refusal(other, assertion)).toBe('wrong_factor');
    await route.continue();
    await ends('Succeeded');

    expect(await refusal(first, assertion)).toBe('not_waiting');
    await challenge(other);
    expect(await refusal(other, assertion)).toBe('wrong_factor');
    expect(world.standIn.requests.filter(({ path }) => path === '/write')).toHaveLength(1);
    await open(other);
    await press(page, 'Deny');
    await ends('Denied');
  });

  it('is approved with a code from an app that was added here', async () => {
    await visit(page, '/settings/security');
    await press(page, 'Add an app');
    await dialog().locator('[name=password]').fill(OWNER.password);
    await press(page, 'Continue');
    const totp = new TOTP({ secret: await dialog().locator('code').innerText() });
    await expectAccessible(page);
    await page.getByLabel('Code from your').fill(totp.generate());
    await press(page, 'Done');
    await sees(page, /^Added$/);
    await open(await call('totp'));
    await card()
      .getByLabel('Code from your')
      .fill(totp.generate({ timestamp: Date.now() + 30_000 }));
    await press(page, 'Approve');
    await ends('Succeeded');
  });

  it('takes Stored Inputs, names the host that gets them, and forgets one', async () => {
    await open(await call('stored', 'GET https://api.example.com/keyed/1'));
    for (const [hint, value] of [
      ['Goes in a header.', 'key-0123456789abcdef'],
      ['Signs the API key', 'secret-0123456789abcdef'],
    ] as const) {
      await sees(card(), hint);
      await sees(card(), 'sent only to api.example.com');
      await card().locator('[type=password]').fill(value);
      await press(page, 'Send');
    }
    await ends('Succeeded');
    expect(world.standIn.requests.at(-1)!.headers['x-key']).toBe('key-0123456789abcdef');
    await visit(page, '/settings/stored-inputs');
    await press(row('writer/api-key'), 'Forget');
    await press(dialog(), 'Forget');
    await sees(row('writer/api-key'), 'Asked for at first use');
  });

  it('has a control for each kind of input, in an Action tried with a file', async () => {
    await visit(page, '/assistants/writer');
    await press(row('Ask one of everything'), 'Try');
    await dialog()
      .locator('[type=file]')
      .setInputFiles({ name: 'note.txt', mimeType: 'text/plain', buffer: Buffer.from('from disk') });
    await press(page, 'Run');
    for (const answer of [
      () => card().locator('input[name=value]').fill('hi'),
      () => card().locator('textarea').fill('two\nlines'),
      () => card().locator('[type=tel]').fill('555'),
      () => card().getByRole('combobox').selectOption('green'),
      () => card().getByRole('radio').first().check(),
      async () => {
        for (const index of [0, 1]) await card().getByRole('checkbox').nth(index).check();
      },
    ]) {
      await answer();
      await expectAccessible(page);
      await press(page, 'Send');
    }
    await sees(card(), 'Read 9 bytes?');
    await sees(card(), 'note.txt');
    await page.getByLabel('Your Tokenward password').fill(OWNER.password);
    await press(page, 'Approve');
    await ends('Succeeded');
    expect((await world.owner.wait(page.url().split('/').at(-1)!)).result.answers).toEqual([
      ...['hi', 'two\nlines', '555', 'green', 'red', 'red', 'green'],
      ...['text/plain', 'from disk'],
    ]);
  });

  it('shows markup as text, and hidden characters by their code points', async () => {
    const markup = '<img src=x onerror=alert(1)><b>bold</b>';
    const agent = await world.owner.newKey({ name: '<b>Agent</b>' });
    await open(await agent.call('writer/approved', { calls: [markup, 'pay\u202Egpj.exe\u200B\u{E0041}'] }));
    for (const text of [markup, '<b>Agent</b>', 'payU+202Egpj.exeU+200BU+E0041']) await sees(card(), text);
    expect(await card().locator('img, b').count()).toBe(0);
    expect(await card().textContent()).not.toMatch(/\p{Cf}/u);
    await expectAccessible(page);
    await press(page, 'Deny');
    await ends('Denied');
  });

  it('keeps its place when the card above it goes, and is not approved by the second click of a double click', async () => {
    const [first, second] = [await call('approved'), await call('approved')];
    await visit(page, '/inbox');
    const approve = page.getByRole('button', { name: 'Approve' });
    await approve.nth(1).waitFor();
    const place = () =>
      approve.last().evaluate((button) => button.getBoundingClientRect().y + window.scrollY);
    const before = await place();
    await approve.first().click();
    await sees(page, 'no longer waits');
    expect(await place()).toBeCloseTo(before, 0);
    await expectAccessible(page);
    await approve.hover();
    await page.mouse.down({ clickCount: 2 });
    await page.mouse.up({ clickCount: 2 });
    await press(page, 'Deny');
    await sees(page, 'Nothing is waiting');
    const statuses = [(await world.agent.wait(first.id)).status, (await world.agent.wait(second.id)).status];
    expect(statuses).toEqual(['succeeded', 'denied']);
  });
}
