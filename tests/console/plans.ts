import { afterEach, beforeEach, expect, it } from '@jest/globals';
import { until } from '../support/processes.js';
import { OWNER } from '../support/world.js';
import { API, json, post, usePlanner } from '../writes/planner.js';
import { DESKTOP, expectAccessible, follow, PHONE, press, sees, shown, visit } from './browser.js';
import { card, dialog, ends, open, page, row, world } from './installation.js';

export function plans() {
  const { run, written } = usePlanner(world);
  const box = (name: string | RegExp) => shown(card().getByRole('checkbox', { name }));
  beforeEach(() => page.setViewportSize(PHONE));
  afterEach(() => page.setViewportSize(DESKTOP));

  it('shows present values beside new ones, marks a deletion, and sends only what is left in', async () => {
    const { cloudflare } = world.standIn;
    const zone_id = cloudflare.zones[0]!.id;
    const present = cloudflare.records.filter((record) => record.zone_id === zone_id);
    const records = present
      .filter(({ type }) => type !== 'CNAME')
      .map(({ type, name, content }, at) => ({ type, name, content: at === 0 ? '192.0.2.99' : content }));
    const waiting = await world.agent.call('cloudflare/sync-dns-records', { zone_id, records });
    await open(waiting);
    for (const fact of ['Writes to approve: 2', 'Deletions: 1', 'Cloudflare', 'Brings example.com in line'])
      await sees(card(), fact);
    expect(await row('Change the A record example.com').locator('del, ins').allInnerTexts()).toEqual([
      '192.0.2.1',
      '192.0.2.99',
    ]);
    const deletion = row('Delete the CNAME record www.example.com');
    await sees(deletion, 'Deletes');
    await deletion.getByText('Raw request').click();
    await sees(deletion, `DELETE ${waiting.request.writes[0].url}`);
    await (await box(/Delete the CNAME/)).uncheck();
    await sees(card(), 'Left out: 1');
    await expectAccessible(page);
    await page.getByLabel('Your Tokenward password').fill(OWNER.password);
    await press(page, 'Approve');

    await ends('Succeeded');
    expect(written()).toEqual([expect.stringMatching(/^PATCH .* {"content":"192.0.2.99"}$/)]);
    await sees(row('Change the A record'), `Approved by ${OWNER.email}`);
    await sees(deletion, 'Left out');
    await expectAccessible(page);
    await visit(page, '/activity?wrote=true');
    await sees(row('cloudflare/sync-dns-records'), OWNER.email);
  });

  it('shows every recipient of every mail, HTML as text, and a warning where it cannot decode one', async () => {
    const send = (more: object) => ({
      call: 'POST https://api.resend.com/emails',
      body: JSON.stringify({ from: 'me@example.com', to: 'us@example.com', subject: 'Hi', ...more }),
    });
    const html = '<img src=x alt=pixel>';
    await open(
      await run([
        { times: 10, do: [send({ text: 'Number $i' })] },
        send({ bcc: '"boss@example.com" <them@example.org>', text: 'Pay\u202E', html }),
        send({ headers: { Bcc: 'hidden@example.org' } }),
      ]),
    );
    const mails = card().getByRole('group', { name: 'Email' });
    await sees(card(), 'could not be decoded with certainty');
    await sees(card(), 'hidden@example.org');
    expect(await mails.count()).toBe(11);
    for (const fact of ['Bcc', 'them@example.org', '"boss@example.com"', 'U+202E', html])
      await sees(mails.last(), fact);
    expect(await card().getByAltText('pixel').count()).toBe(0);
    await expectAccessible(page);
    await card().getByText('Raw request').first().click();
    await sees(card(), 'POST https://api.resend.com/emails');
    await press(page, 'Deny');
    await press(dialog(), 'Deny');
    await ends('Denied');
  });

  it('groups 500 writes, shows the odd one among them, and gives the agent the reason for a denial', async () => {
    const mail = (to: string) => post('mail', { to, n: '$i' });
    const program = [{ times: 250, do: [mail('us@example.com')] }, mail('them@example.org')];
    const waiting = await run(
      [...program, { times: 249, do: [{ call: `DELETE ${API}/things/$i` }] }],
      'planner/dns',
    );
    await open(waiting);
    for (const fact of ['Writes to approve: 500', '251 ×', '249 ×', 'them@example.org', 'Deletions: 249'])
      await sees(card(), fact);
    expect(await card().getByRole('listitem').count()).toBe(2);
    await expectAccessible(page);
    await card().getByText('See each of the 251').click();
    await shown(card().getByRole('listitem').nth(100));

    await press(page, 'Deny');
    await dialog().getByRole('textbox').fill('Not to them.');
    await press(dialog(), 'Deny');
    await ends('Denied');
    expect((await world.agent.wait(waiting.id)).error.message).toContain('Not to them.');
    expect(written()).toEqual([]);
  });

  it("shows where a group's writes go and what they replace, whatever their bodies say", async () => {
    const body = { target: 'api.example.com/drafts', '?to': 'us', ttl: 60 };
    const program = [
      { times: 9, do: [{ call: `PATCH ${API}/payouts/$i?to=them&to=others`, body: JSON.stringify(body) }] },
    ];
    await open(
      await world.intercepting(
        { method: 'GET', path: /payouts/ },
        () => json(200, { ttl: 300 }),
        () => run(program),
      ),
    );
    for (const fact of ['PATCH api.example.com/payouts/…', 'them', 'others', '"?to"'])
      await sees(card(), fact);
    expect(await card().locator('del, ins').allInnerTexts()).toEqual([
      expect.stringContaining('300'),
      expect.stringContaining('60'),
    ]);
  });

  it("keeps an Action's text as text, and shows its hidden characters", async () => {
    const text = '<img src=x onerror=alert(1)>pay\u202Egpj.exe\u200B';
    await open(await run([{ describe: text }, post('things', { [text]: text })]));
    await card().getByText('Raw request').click();
    await sees(card(), `POST ${API}/things`);
    expect((await card().innerText()).split('onerror=alert(1)>payU+202Egpj.exeU+200B')).toHaveLength(6);
    expect(await card().locator('img').count()).toBe(0);
    expect(await card().textContent()).not.toMatch(/\p{Cf}/u);
  });

  it('becomes a rule, whose terms show first, and which approves the next one', async () => {
    const note = (text: string, to = 'ops') => run([post('notes', { to, text })]);
    await open(await note('one'));
    await (await box('Allow writes like these from now on')).check();
    await (await box('text: any value')).check();
    for (const term of ['to = "ops"', 'text = any value', 'No other member.', '/notes', '10 / 1 day'])
      await sees(card().getByRole('group', { name: 'New rule' }), term);
    await expectAccessible(page);
    await press(page, 'Approve');
    await ends('Succeeded');

    const [routine, other] = [await note('two'), await note('three', 'press')];
    expect([routine.status, other.status]).toEqual(['succeeded', 'waiting']);
    await open(routine);
    await follow(row('api.example.com/notes'), /^Allowed by rule/);
    await sees(row('planner/run'), '1 / 10');
    await expectAccessible(page);
    await press(row('planner/run'), 'Remove');
    await press(dialog(), 'Remove');
    await sees(page, 'That rule has been deleted');
    expect((await note('four')).status).toBe('waiting');
  });

  it('is denied by a rule that was made in the settings', async () => {
    await visit(page, '/settings/rules');
    await press(page, 'Make a rule');
    await dialog().getByLabel('Assistant').selectOption('planner');
    await dialog().getByLabel('Path').fill('/forbidden/*');
    await expectAccessible(page);
    await press(dialog(), 'Make a rule');
    await sees(row('/forbidden/*'), 'Deny');
    expect((await run([post('forbidden/1')])).status).toBe('denied');
  });

  it('comes into the open inbox and leaves it, with no request in between', async () => {
    await visit(page, '/inbox');
    await sees(page, 'Nothing is waiting');
    const { id } = await run([post('live')]);
    await sees(card(), 'api.example.com/live');

    const asked: string[] = [];
    const note = (request: { url(): string }) => void asked.push(request.url());
    page.on('request', note);
    await page.clock.fastForward(20_000);
    page.off('request', note);
    expect(asked.filter((url) => url.includes('/operations'))).toEqual([]);

    await world.owner.ok('POST', `W/operations/${id}/cancel`);
    await sees(page, 'Nothing is waiting');
  });

  it('is announced by a webhook, whose last failure shows', async () => {
    await visit(page, '/settings/notices');
    await sees(page, 'Email is off.');
    await press(page, 'Add a webhook');
    await dialog().getByLabel('URL').fill(`${API}/hook`);
    await expectAccessible(page);
    await press(dialog(), 'Add a webhook');
    await sees(dialog(), /^whsec_/);
    await press(dialog(), 'Done');

    await world.intercepting(
      { path: '/hook' },
      () => ({ status: 503 }),
      async () => {
        await run([post('announced')]);
        await until(async () => (await world.owner.ok('GET', 'W/webhooks')).items[0].last_failure);
      },
    );
    await page.reload();
    await sees(row('api.example.com'), /Last failure.*503/);
    await expectAccessible(page);
    await press(row('api.example.com'), 'Remove');
    await press(dialog(), 'Remove');
    await sees(page, 'There are no webhooks.');
  });
}
