// The replies that no provider gave. They only shape the plan: nothing is sent that was not approved, whatever they are.
import { type Catalog, MADE_UP } from '@tokenward/catalog';
import type { FetchFrame, FetchReply, Json } from '@tokenward/contracts';
import { catalogWrites, type PlannedCall } from '@tokenward/egress';

const IN_A_PATH = ['/None', '/null'];
const ANYWHERE = ['undefined', MADE_UP.text, String(MADE_UP.number)];

function jsonReply(status: number, body: Json): FetchReply {
  const headers: [string, string][] = [['content-type', 'application/json']];
  return { status, headers, body: Buffer.from(JSON.stringify(body)).toString('base64') };
}

/** Libraries do not retry a 403. */
export const LEFT_OUT = jsonReply(403, { message: 'A person left this write out of the plan.' });

export function heldReply({ method, url }: PlannedCall, catalog: Catalog): FetchReply {
  const routes = catalogWrites({ method, url }, catalog);
  const [sample = {}] = routes.flatMap((route) => ('sample' in route ? [route.sample] : []));
  return jsonReply(200, sample);
}

/** The words in a call that it may have got from a made-up reply, or from a member which that lacks. */
export function tracesIn({ url, body = '' }: Pick<FetchFrame, 'url' | 'body'>): string[] {
  const [path, bytes] = [`${url.split('?')[0]}/`, Buffer.from(body, 'base64')];
  return [
    ...IN_A_PATH.filter((word) => path.includes(`${word}/`)),
    ...ANYWHERE.filter((word) => url.includes(word) || bytes.includes(word)),
  ];
}
