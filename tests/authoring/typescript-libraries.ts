import type { Json } from '@tokenward/contracts';

interface Case {
  /** The first is the one that is tried. */
  needs: string[];
  imports: string;
  /** Of an Action. `API` is the provider's URL. */
  body: string;
  /** The provider's answer to every call. */
  reply?: Json;
  result: Json;
  seen?: string[];
}

const writes = (read: string, write: string) => [read, 'plan of 2', write, write];
const CLIENT = { reply: { n: 1 }, seen: writes('GET /a', 'POST /b'), result: 1 };

export const CASES: Case[] = [
  {
    needs: ['@octokit/rest@22.0.1'],
    imports: "import { Octokit } from '@octokit/rest';",
    body: `const { rest } = new Octokit({ auth: 'none', baseUrl: API });
      const { data } = await rest.repos.get({ owner: 'a', repo: 'b' });
      for (const title of 'ab') await rest.issues.create({ owner: 'a', repo: 'b', title });
      return data.name;`,
    ...{ reply: { name: 'b' }, result: 'b', seen: writes('GET /repos/a/b', 'POST /repos/a/b/issues') },
  },
  {
    needs: ['octokit@5.0.7'],
    imports: "import { Octokit } from 'octokit';",
    // Its throttle sleeps between writes, and a plan ends at a sleep.
    body: `const { rest } = new Octokit({ baseUrl: API, throttle: { enabled: false } });
      const { data } = await rest.repos.get({ owner: 'a', repo: 'b' });
      for (const title of 'ab') await rest.issues.create({ owner: 'a', repo: 'b', title });
      return data.name;`,
    ...{ reply: { name: 'b' }, result: 'b', seen: writes('GET /repos/a/b', 'POST /repos/a/b/issues') },
  },
  {
    needs: ['cloudflare@7.3.0'],
    imports: "import Cloudflare from 'cloudflare';",
    body: `const client = new Cloudflare({ apiToken: 'none', baseURL: API });
      const zone = await client.zones.get({ zone_id: 'z' });
      for (const name of 'ab') await client.dns.records.create({ zone_id: zone.id, type: 'TXT', name, content: 'x', ttl: 1 });
      return zone.id;`,
    ...{
      reply: { result: { id: 'z' } },
      result: 'z',
      seen: writes('GET /zones/z', 'POST /zones/z/dns_records'),
    },
  },
  {
    needs: ['stripe@23.4.0'],
    imports: "import Stripe from 'stripe';",
    body: `const stripe = new Stripe('none', { host: new URL(API).host });
      const { id } = await stripe.customers.retrieve('c');
      for (const charge of 'ab') await stripe.refunds.create({ charge });
      return id;`,
    ...{ reply: { id: 'c' }, result: 'c', seen: writes('GET /v1/customers/c', 'POST /v1/refunds') },
  },
  {
    needs: ['resend@6.45.0'],
    imports: "import { Resend } from 'resend';",
    body: `const { emails } = new Resend('none', { baseUrl: API });
      const { data } = await emails.get('e');
      for (const subject of 'ab') await emails.send({ from: 'a@example.com', to: 'b@example.com', subject, text: 'x' });
      return data?.id;`,
    ...{ reply: { id: 'e' }, result: 'e', seen: writes('GET /emails/e', 'POST /emails') },
  },
  {
    needs: ['@slack/web-api@8.8.0'],
    imports: "import { WebClient } from '@slack/web-api';",
    body: `const slack = new WebClient('none', { slackApiUrl: API });
      await Promise.all(['a', 'b'].map((text) => slack.chat.postMessage({ channel: 'c', text })));
      return true;`,
    ...{
      reply: { ok: true },
      result: true,
      seen: ['plan of 2', 'POST /chat.postMessage', 'POST /chat.postMessage'],
    },
  },
  {
    needs: ['@notionhq/client@5.26.0'],
    imports: "import { Client } from '@notionhq/client';",
    body: `const notion = new Client({ auth: 'none', baseUrl: API });
      const { id } = await notion.pages.retrieve({ page_id: 'p' });
      for (const in_trash of [true, false]) await notion.pages.update({ page_id: id, in_trash });
      return id;`,
    // Team reads the page's present value for the plan, and again before it writes.
    ...{
      reply: { id: 'p' },
      result: 'p',
      seen: [
        'GET /v1/pages/p',
        'GET /v1/pages/p',
        'plan of 2',
        'GET /v1/pages/p',
        'PATCH /v1/pages/p',
        'PATCH /v1/pages/p',
      ],
    },
  },
  {
    needs: ['@linear/sdk@104.2.0'],
    imports: "import { LinearClient } from '@linear/sdk';",
    body: `return (await new LinearClient({ apiKey: 'none', apiUrl: API + '/graphql' }).deleteIssue('i')).success;`,
    ...{
      reply: { data: { issueDelete: { success: true } } },
      result: true,
      seen: ['plan of 1', 'POST /graphql'],
    },
  },
  {
    needs: ['openai@6.49.0'],
    imports: "import OpenAI, { toFile } from 'openai';",
    body: `const { files } = new OpenAI({ apiKey: 'none', baseURL: API });
      const { id } = await files.retrieve('f');
      for (const name of 'ab') await files.create({ file: await toFile(Buffer.from('x'), name), purpose: 'batch' });
      return id;`,
    ...{ reply: { id: 'f' }, result: 'f', seen: writes('GET /files/f', 'POST /files') },
  },
  {
    needs: ['@googleapis/gmail@18.0.0'],
    imports: "import { gmail } from '@googleapis/gmail';",
    body: `const { messages } = gmail({ version: 'v1', rootUrl: API }).users;
      const { data } = await messages.get({ userId: 'me', id: 'm' });
      for (const text of 'ab') await messages.send({ userId: 'me', requestBody: { raw: Buffer.from(text).toString('base64url') } });
      return data.id;`,
    ...{
      reply: { id: 'm' },
      result: 'm',
      seen: writes('GET /gmail/v1/users/me/messages/m', 'POST /gmail/v1/users/me/messages/send'),
    },
  },
  {
    needs: ['@microsoft/microsoft-graph-client@3.0.7'],
    imports: "import { Client } from '@microsoft/microsoft-graph-client';",
    body: `const graph = Client.init({ baseUrl: API, customHosts: new Set([new URL(API).host]), authProvider: (done) => done(null, 'none') });
      const { n } = await graph.api('/me').get();
      for (const subject of 'ab') await graph.api('/me/sendMail').post({ message: { subject } });
      return n;`,
    ...{ ...CLIENT, seen: writes('GET /v1.0/me', 'POST /v1.0/me/sendMail') },
  },
  {
    needs: ['twilio@6.3.1'],
    imports: "import twilio from 'twilio';",
    body: `const { messages } = twilio('AC1', 'none');
      const { sid } = await messages('m').fetch();
      for (const body of 'ab') await messages.create({ to: '+15005550006', from: '+15005550006', body });
      return sid;`,
    ...{
      reply: { sid: 'm' },
      result: 'm',
      seen: writes(
        'GET /2010-04-01/Accounts/AC1/Messages/m.json',
        'POST /2010-04-01/Accounts/AC1/Messages.json',
      ),
    },
  },
  {
    needs: ['axios@1.23.0'],
    imports: "import axios from 'axios';",
    body: `const api = axios.create({ baseURL: API, timeout: 5000 });
      const { data } = await api.get('/a');
      await Promise.all([api.post('/b', { id: crypto.randomUUID() }), api.postForm('/b', { file: new Blob(['x']) })]);
      return data.n;`,
    ...CLIENT,
  },
  {
    needs: ['ky@1.14.3'],
    imports: "import ky from 'ky';",
    body: `const { n } = await ky(API + '/a').json<{ n: number }>();
      for (const id of 'ab') await ky.post(API + '/b', { json: { id } });
      return n;`,
    ...CLIENT,
  },
  {
    needs: ['node-fetch@3.3.2'],
    imports: "import fetch from 'node-fetch';",
    body: `const { n } = (await (await fetch(API + '/a')).json()) as { n: number };
      for (const body of 'ab') await fetch(API + '/b', { method: 'POST', body });
      return n;`,
    ...CLIENT,
  },
  {
    needs: ['zod@4.6.7'],
    imports: "import { z } from 'zod';",
    body: `return [z.object({ at: z.url() }).parse({ at: API }).at === API, z.email().safeParse('a').success];`,
    result: [true, false],
  },
  {
    needs: ['valibot@1.6.0'],
    imports: "import * as v from 'valibot';",
    body: `return [1, 'a'].map((n) => v.is(v.object({ n: v.number() }), { n }));`,
    result: [true, false],
  },
  {
    needs: ['ajv@8.21.0'],
    imports: "import Ajv from 'ajv';",
    body: `return [1, 'a'].map((n) => new Ajv().validate({ type: 'number' }, n));`,
    result: [true, false],
  },
  {
    needs: ['date-fns@4.4.0', 'date-fns-tz@3.2.0'],
    imports: "import { addDays } from 'date-fns'; import { formatInTimeZone } from 'date-fns-tz';",
    body: `return formatInTimeZone(addDays('2021-03-13T12:00Z', 1), 'America/New_York', 'yyyy-MM-dd HH:mm zzz');`,
    result: '2021-03-14 08:00 EDT',
  },
  {
    needs: ['luxon@3.7.2', '@types/luxon@3.7.6'],
    imports: "import { DateTime } from 'luxon';",
    body: `return DateTime.fromISO('2021-03-14T20:00Z').setZone('Asia/Kathmandu').setLocale('de').toFormat('d. MMMM HH:mm');`,
    result: '15. März 01:45',
  },
  {
    needs: ['dayjs@1.11.23'],
    imports:
      "import dayjs from 'dayjs'; import utc from 'dayjs/plugin/utc'; import timezone from 'dayjs/plugin/timezone';",
    body: `dayjs.extend(utc); dayjs.extend(timezone); return dayjs.tz('2020-06-01 12:00', 'America/New_York');`,
    result: '2020-06-01T16:00:00.000Z',
  },
  {
    needs: ['yaml@2.9.1'],
    imports: "import YAML from 'yaml';",
    body: `return YAML.stringify(YAML.parse('a: [1, é]'));`,
    result: 'a:\n  - 1\n  - é\n',
  },
  {
    needs: ['papaparse@5.7.2', '@types/papaparse@5.5.3'],
    imports: "import Papa from 'papaparse';",
    body: `return Papa.parse('a,b\\r\\n1,"é,"', { header: true }).data;`,
    result: [{ a: '1', b: 'é,' }],
  },
  {
    needs: ['csv-parse@7.0.3'],
    imports: "import { parse } from 'csv-parse/sync';",
    body: `return parse('a,b\\r\\n1,"é,"', { columns: true });`,
    result: [{ a: '1', b: 'é,' }],
  },
  {
    needs: ['cheerio@1.2.0'],
    imports: "import { load } from 'cheerio';",
    body: `return load('<p>a &amp; b')('p').text();`,
    result: 'a & b',
  },
];

export const REFUSED = {
  'pg@8.23.1': 'a socket',
  'ws@8.23.4': 'a socket',
  'nodemailer@11.4.1': 'a socket',
  'got@14.6.6': 'a socket',
  'undici@7.30.5': 'a socket',
  'execa@9.6.1': 'a child process',
  'sharp@0.35.6': 'a native Node addon',
};
