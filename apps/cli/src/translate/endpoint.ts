import { setTimeout as sleep } from 'node:timers/promises';
import { Exit, tell } from '../terminal.js';

const TRIES = 3;
const TIMEOUT_S = 120;
const LONGEST_WAIT_S = 60;
/** Local servers take a dummy key, such as `x` or `none`, which honest text may hold. */
const SHORTEST_SECRET = 8;
const MENDS: Record<number, string> = {
  401: 'Check TOKENWARD_TRANSLATE_KEY.',
  403: 'Check TOKENWARD_TRANSLATE_KEY.',
  429: 'Try again later.',
};

export interface Turn {
  role: 'system' | 'user';
  content: string;
}

export interface Endpoint {
  /** What the model says. An error never quotes the endpoint or `fetch`, since either may repeat the key. */
  chat(messages: Turn[]): Promise<string>;
  holdsKey(text: string): boolean;
}

export function configuredEndpoint(): Endpoint {
  const { TOKENWARD_TRANSLATE_URL: base, TOKENWARD_TRANSLATE_MODEL: model } = process.env;
  const key = process.env.TOKENWARD_TRANSLATE_KEY?.trim() ?? '';
  if (!base || !model) {
    throw new Exit(
      2,
      'Set TOKENWARD_TRANSLATE_URL to an OpenAI-compatible API, such as http://localhost:11434/v1, and TOKENWARD_TRANSLATE_MODEL to one of its models.',
    );
  }
  const url = URL.parse(base);
  if (!url || !/^https?:$/.test(url.protocol) || url.username || url.password) {
    throw new Exit(2, 'TOKENWARD_TRANSLATE_URL must be an http or https URL with no user name or password.');
  }
  if (/[^!-~]/.test(key)) throw new Exit(2, 'TOKENWARD_TRANSLATE_KEY must be one word of ASCII characters.');
  url.pathname = url.pathname.replace(/(\/chat\/completions)?\/*$/, '/chat/completions');

  const headers = { 'content-type': 'application/json', ...(key && { authorization: `Bearer ${key}` }) };
  return {
    chat: (messages) => complete(url, { headers, body: JSON.stringify({ model, messages }) }),
    holdsKey: (text) => key.length >= SHORTEST_SECRET && text.includes(key),
  };
}

async function complete(url: URL, request: RequestInit): Promise<string> {
  for (let tries = 1; ; tries++) {
    const { response, body } = await post(url, request);
    if (response.ok) return contentOf(body, url);

    const { status } = response;
    const answered = `${url.host} answered HTTP ${status}.`;
    const isPassing = status === 429 || status >= 500;
    const seconds = Number(/^\d+$/.exec(response.headers.get('retry-after') ?? '')?.[0] ?? tries);
    if (!isPassing || tries === TRIES || seconds > LONGEST_WAIT_S) {
      throw new Error(
        `${answered} ${MENDS[status] ?? 'Check TOKENWARD_TRANSLATE_URL and TOKENWARD_TRANSLATE_MODEL.'}`,
      );
    }
    tell(`${answered} Trying again in ${seconds} s.`);
    await sleep(seconds * 1000);
  }
}

async function post(url: URL, request: RequestInit): Promise<{ response: Response; body: string }> {
  const signal = AbortSignal.timeout(TIMEOUT_S * 1000);
  try {
    const response = await fetch(url, { ...request, method: 'POST', redirect: 'manual', signal });
    return { response, body: await response.text() };
  } catch {
    throw new Error(`${url.host} did not answer${signal.aborted ? ` within ${TIMEOUT_S} s` : ''}.`);
  }
}

function contentOf(body: string, url: URL): string {
  try {
    // A model that declines gives null.
    return String(JSON.parse(body).choices[0].message.content ?? '');
  } catch {
    throw new Error(`${url.host} did not answer with a chat completion. Check TOKENWARD_TRANSLATE_URL.`);
  }
}
