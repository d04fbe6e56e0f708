// Whether a rule fits a write. Where a provider could read the write in two ways, a deny rule fits and an allow rule does not.
import type { Catalog } from '@tokenward/catalog';
import {
  type Authorization,
  AUTHORIZATIONS,
  type HttpMethod,
  type Json,
  type Manifest,
  strongest,
  type WriteRequest,
} from '@tokenward/contracts';
import { formNames, isSameParameter, matchesPath, plainSegments, readingsOf } from '@tokenward/egress';
import { type BodyTest, compileBodySchema, isTable, own, plainJson } from '@tokenward/schemas';
import { LRUCache } from 'lru-cache';
import { bytesOf, writeRoutes } from './describe.js';

const ANY_VALUE = '*';
/** A provider that writes by GET takes these for one another. */
const ALIKE_METHODS = ['GET', 'HEAD', 'POST'];

/** What a rule says of a write. A member that is absent fits every write, except that an allow rule's query is then empty. */
export interface RuleTerms {
  effect: 'allow' | 'deny';
  host?: string;
  method?: HttpMethod;
  path?: string;
  query?: Record<string, string | string[]>;
  body?: Record<string, unknown>;
}

/** One that covers the operation's Assistant, Action and key, and has not expired. */
export interface LiveRule extends RuleTerms {
  id: string;
  /** What its maker gave. It allows no write that needs more. */
  factor: Authorization;
  /** How many more writes its limit allows just now. */
  room: number;
}

/** `rules` has the id of the rule that allows each write. */
export type Decision =
  { effect: 'allow'; rules: string[] } | { effect: 'deny'; rule: string } | { effect: 'ask' };

/** By the schema's JSON. Compiling one takes longer than all the rest of a decision. */
const bodyTests = new LRUCache<string, BodyTest>({ max: 500 });

export function decide(requests: WriteRequest[], rules: LiveRule[], catalog: Catalog): Decision {
  if (rules.length === 0) return { effect: 'ask' };
  const needsBodies = rules.some(({ body }) => body);
  const writes = requests.map((request) => ({
    request,
    url: new URL(request.url),
    json: needsBodies ? plainJson(request.headers, bytesOf(request)) : undefined,
  }));
  const denial = rules.find((rule) => rule.effect === 'deny' && writes.some((write) => fits(rule, write)));
  if (denial) return { effect: 'deny', rule: denial.id };

  // A rule with no limit goes first, so that no allowance is spent without need.
  const allowing = rules
    .filter(({ effect }) => effect === 'allow')
    .sort((a, b) => Number(b.room === Infinity) - Number(a.room === Infinity));
  const spent = new Map<string, number>();
  const chosen: string[] = [];
  for (const write of writes) {
    const needed = AUTHORIZATIONS.indexOf(
      strongest(writeRoutes(write.request, catalog).map((route) => route.authorization)),
    );
    const rule = allowing.find(
      (rule) =>
        (spent.get(rule.id) ?? 0) < rule.room &&
        AUTHORIZATIONS.indexOf(rule.factor) >= needed &&
        fits(rule, write),
    );
    if (!rule) return { effect: 'ask' };
    spent.set(rule.id, (spent.get(rule.id) ?? 0) + 1);
    chosen.push(rule.id);
  }
  return { effect: 'allow', rules: chosen };
}

/** The strongest authorization of any catalog route that a write under this rule could take. */
export function factorFor(rule: RuleTerms, { network }: Manifest, catalog: Catalog): Authorization {
  if (rule.effect === 'deny') return 'approval';
  const hosts = network.allowed_hosts.filter((host) => host === (rule.host ?? host));
  const routes = [...catalog.values()].flatMap(({ api_hosts, scopes }) =>
    Object.values(scopes)
      .flatMap((scope) => scope.routes)
      .filter((route) => hosts.some((host) => api_hosts.includes(host) && host === (route.host ?? host))),
  );
  return strongest(
    routes.flatMap((route) =>
      route.access === 'write' &&
      route.method === (rule.method ?? route.method) &&
      overlap(route.path, rule.path)
        ? route.authorization
        : [],
    ),
  );
}

/** Why a rule could not be applied as it is written. */
export function ruleProblem({ host, path, body }: RuleTerms, { network }: Manifest): string | undefined {
  if (host && !network.allowed_hosts.includes(host))
    return "host must be one of the Assistant's allowed hosts";
  const segments = path?.startsWith('/') && !/[?\s]/.test(path) ? plainSegments(path) : undefined;
  if (path !== undefined && !segments?.every((segment) => /^([*#]|[^*#{}]+)$/.test(segment)))
    return 'path must be like /v1/*/messages, where * is one whole segment and # one of digits, with no query and no slash at its end';
  const compiled = body && compileBodySchema(body);
  return compiled && !compiled.ok ? compiled.problem : undefined;
}

function fits(
  rule: RuleTerms,
  { request, url, json }: { request: WriteRequest; url: URL; json: Json | undefined },
): boolean {
  if ((rule.host ?? url.hostname) !== url.hostname) return false;
  const denies = rule.effect === 'deny';
  if (!(denies ? mayHaveTarget(rule, request, url) : hasTarget(rule, request, url))) return false;
  return !rule.body || ((json === undefined ? undefined : bodyTestOf(rule.body)(json)) ?? denies);
}

function hasTarget({ method, path, query = {} }: RuleTerms, request: WriteRequest, url: URL): boolean {
  if ((method ?? request.method) !== request.method) return false;
  const segments = plainSegments(url.pathname);
  if (!segments || (path !== undefined && !matchesPath(path, segments))) return false;
  const given = [...url.searchParams];
  const isNamed = ([name, value]: [string, string]): boolean =>
    [own(query, name) ?? []].flat().some((allowed) => allowed === ANY_VALUE || allowed === value);
  // Left out, a parameter would take the provider's default. Some servers also split a query at `;`.
  const hasEach = Object.keys(query).every((name) => url.searchParams.has(name));
  return given.every(isNamed) && hasEach && formNames(url.search).length === given.length;
}

function mayHaveTarget({ method, path, query = {} }: RuleTerms, request: WriteRequest, url: URL): boolean {
  const methods = [method ?? request.method, request.method];
  if (methods[0] !== methods[1] && !methods.every((one) => ALIKE_METHODS.includes(one))) return false;
  if (path !== undefined && !readingsOf(url).some((segments) => matchesPath(path.toLowerCase(), segments)))
    return false;
  if (Object.keys(query).length === 0) return true;

  const given = parametersOf(request, url);
  if (!given) return true;
  const same = (a: string, b: string): boolean =>
    a === ANY_VALUE || a.toLowerCase() === b.trim().toLowerCase();
  return Object.entries(query).every(([name, denied]) =>
    given.some(
      ([other, value]) => isSameParameter(name, other) && [denied].flat().some((one) => same(one, value)),
    ),
  );
}

/** Many servers take a parameter from the body as well as from the query. Nothing, if the body could hold any. */
function parametersOf(request: WriteRequest, url: URL): [string, string][] | undefined {
  const inForm = (text: string) => [
    ...new URLSearchParams(text),
    ...new URLSearchParams(text.replaceAll(';', '&')),
  ];
  const [bytes, inQuery] = [bytesOf(request), inForm(url.search)];
  if (!bytes) return inQuery;
  if (/^application\/x-www-form-urlencoded$/i.test(new Headers(request.headers).get('content-type') ?? ''))
    return [...inQuery, ...inForm(bytes.toString())];
  const json = plainJson(request.headers, bytes);
  if (json === undefined) return undefined;
  const members = Object.entries(isTable(json) ? json : {}).flatMap(([name, value]) =>
    [value]
      .flat()
      .map((one): [string, string] => [name, typeof one === 'string' ? one : JSON.stringify(one)]),
  );
  return [...inQuery, ...members];
}

function bodyTestOf(schema: Record<string, unknown>): BodyTest {
  const json = JSON.stringify(schema);
  const known = bodyTests.get(json);
  if (known) return known;
  const compiled = compileBodySchema(schema);
  const test = compiled.ok ? compiled.value : () => undefined;
  bodyTests.set(json, test);
  return test;
}

function overlap(route: string, path: string | undefined): boolean {
  const [ours, theirs] = [plainSegments(route) ?? [], plainSegments(path ?? route) ?? []];
  const covers = (pattern: string, segment = ''): boolean =>
    pattern === '*' || pattern === segment || (pattern === '#' && /^\d+$/.test(segment));
  return (
    ours.length === theirs.length &&
    ours.every((part, at) => covers(part, theirs[at]) || covers(theirs[at] ?? '', part))
  );
}
