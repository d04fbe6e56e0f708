import { json, jsonOf, type StandInReply, type StandInRequest } from '../exchange.js';

export interface Issue {
  number: number;
  title: string;
  body: string | null;
  state: 'open' | 'closed';
  /** Null once the account is deleted. */
  user: { login: string } | null;
  labels: { name: string }[];
  locked: boolean;
  /** Makes it a pull request, which GitHub also counts as an issue. */
  pull?: { draft: boolean; merged_at: string | null; head: { label: string }; base: { ref: string } };
}

export interface IssueComment {
  id: number;
  issue: number;
  body: string;
  user: Issue['user'];
}

/** Live data of the private repository `acme/widgets`: the API serves whatever these hold. */
export interface Repository {
  issues: Issue[];
  comments: IssueComment[];
  /** The writes that took effect, in order. */
  writes: { method: string; path: string }[];
}

export const LOGIN = 'stand-in';
const ROUTE = /^\/repos\/acme\/widgets\/(issues|pulls)(?:\/(\d+)(\/comments)?)?$/i;
const SITE = 'https://github.com/acme/widgets';
const TIMES = { created_at: '2025-01-01T00:00:00Z', updated_at: '2025-01-01T00:00:00Z' };
const CHANGES = { commits: 1, additions: 10, deletions: 2, changed_files: 3 };
const PER_PAGE = { default: 30, max: 100 };
const LONGEST = { title: 256, body: 65_536 };

export const failure = (status: number, message: string, errors?: object[]) =>
  json(status, { message, errors, status: String(status) });

function newIssue(number: number, title: string, body: string | null): Issue {
  return { number, title, body, state: 'open', user: { login: LOGIN }, labels: [], locked: false };
}

export function seedRepository(): Repository {
  const pull = { draft: false, merged_at: null, head: { label: 'acme:fix' }, base: { ref: 'main' } };
  return {
    issues: [
      { ...newIssue(1, 'It crashes', 'On start.'), labels: [{ name: 'bug' }] },
      { ...newIssue(2, 'An old question', null), state: 'closed', locked: true, user: null },
      { ...newIssue(3, 'Fix the crash', 'Closes #1.'), pull },
    ],
    comments: [{ id: 1, issue: 1, body: 'Here too.', user: { login: LOGIN } }],
    writes: [],
  };
}

export function serveRepository(repository: Repository, request: StandInRequest): StandInReply {
  const { method, path, query } = request;
  const [matched, kind, number, onComments] = ROUTE.exec(path) ?? [];
  const onPulls = kind === 'pulls';
  const all = repository.issues.filter(({ pull }) => pull || !onPulls);
  const issue = all.find((candidate) => String(candidate.number) === number);
  if (!matched || (number && !issue)) return failure(404, 'Not Found');

  if (method === 'POST' && !onPulls && (!issue || onComments)) {
    const reply = issue ? addComment(repository, issue, request) : addIssue(repository, request);
    if (reply.status === 201) repository.writes.push({ method, path });
    return reply;
  }
  if (method !== 'GET') return failure(404, 'Not Found');

  const show = (item: Issue) => (onPulls ? showPull(item) : showIssue(repository, item));
  if (issue && !onComments) return json(200, { ...show(issue), ...(onPulls && CHANGES) });
  // On a pull request, this path holds review comments, and there are none.
  if (issue) return page(onPulls ? [] : commentsOn(repository, issue).map(showComment), request);

  const state = query.get('state') ?? 'open';
  const labels = (!onPulls && query.get('labels')?.split(',')) || [];
  const found = all
    .filter((item) => state === 'all' || item.state === state)
    .filter((item) => labels.every((label) => item.labels.some(({ name }) => name === label)));
  return page(found.reverse().map(show), request);
}

function addIssue(repository: Repository, request: StandInRequest): StandInReply {
  const { title, body } = jsonOf(request);
  if (!fits(title, 'title')) return invalid('title');
  const issue = newIssue(repository.issues.length + 1, title, typeof body === 'string' && body ? body : null);
  repository.issues.push(issue);
  return json(201, showIssue(repository, issue));
}

function addComment({ comments }: Repository, issue: Issue, request: StandInRequest): StandInReply {
  const { body } = jsonOf(request);
  if (issue.locked) return failure(403, 'Unable to create comment because issue is locked.');
  if (!fits(body, 'body')) return invalid('body');
  const comment = { id: comments.length + 1, issue: issue.number, body, user: { login: LOGIN } };
  comments.push(comment);
  return json(201, showComment(comment));
}

const fits = (value: unknown, field: keyof typeof LONGEST): value is string =>
  typeof value === 'string' && value.trim() !== '' && value.length <= LONGEST[field];

const invalid = (field: string) => failure(422, 'Validation Failed', [{ field, code: 'invalid' }]);

const commentsOn = ({ comments }: Repository, { number }: Issue) =>
  comments.filter(({ issue }) => issue === number);

function showIssue(repository: Repository, issue: Issue) {
  const { pull, ...shown } = issue;
  return {
    ...shown,
    ...TIMES,
    html_url: `${SITE}/${pull ? 'pull' : 'issues'}/${issue.number}`,
    comments: commentsOn(repository, issue).length,
    pull_request: pull && { merged_at: pull.merged_at },
  };
}

function showPull({ pull, ...shown }: Issue) {
  return { ...shown, ...pull, ...TIMES, html_url: `${SITE}/pull/${shown.number}` };
}

function showComment({ issue, ...shown }: IssueComment) {
  return { ...shown, ...TIMES, html_url: `${SITE}/issues/${issue}#issuecomment-${shown.id}` };
}

/** Only the `Link` header tells of other pages. */
function page(items: object[], { host, path, query }: StandInRequest): StandInReply {
  const number = Number(query.get('page')) || 1;
  const size = Math.min(Number(query.get('per_page')) || PER_PAGE.default, PER_PAGE.max);
  const link = (rel: string, to: number) => {
    const search = new URLSearchParams(query);
    search.set('page', String(to));
    return `<https://${host}${path}?${search}>; rel="${rel}"`;
  };
  const links = [
    ...(number > 1 ? [link('prev', number - 1)] : []),
    ...(number * size < items.length ? [link('next', number + 1)] : []),
  ];
  const reply = json(200, items.slice((number - 1) * size, number * size));
  return links.length > 0 ? { ...reply, headers: { ...reply.headers, link: links.join(', ') } } : reply;
}
