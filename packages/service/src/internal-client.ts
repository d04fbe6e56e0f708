import type { Secret } from '@tokenward/contracts';
import { Pool } from 'undici';
import { Problem, type ProblemCode } from './problem.js';
import { currentTraceparent } from './tracing.js';

const TIMEOUT_MS = 45_000;

type Routes<Api> = Record<keyof Api, { body: unknown; reply: unknown }>;

/** The routes that an app in the same process offers as functions. Each throws only a `Problem`. */
export type DirectRoutes<Api extends Routes<Api>> = {
  [Path in keyof Api]?: (body: Api[Path]['body']) => Promise<Api[Path]['reply']>;
};

/** Calls another app's internal API. `Api` is one of the route tables in `@tokenward/contracts`. */
export class InternalClient<Api extends Routes<Api>> {
  readonly #pool: Pool;

  constructor(
    private readonly name: string,
    origin: string,
    private readonly secret: Secret,
    private readonly direct: DirectRoutes<Api> = {},
  ) {
    this.#pool = new Pool(origin, { headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });
  }

  /** Throws the other app's `Problem`, or `unavailable` when it does not answer. */
  async post<Path extends keyof Api & string>(
    path: Path,
    body: Api[Path]['body'],
    headersTimeout = TIMEOUT_MS,
  ): Promise<Api[Path]['reply']> {
    if (this.direct[path]) return this.direct[path](body);
    const [status, reply] = await this.#pool
      .request({
        method: 'POST',
        path,
        headersTimeout,
        headers: {
          authorization: `Bearer ${this.secret.reveal()}`,
          'content-type': 'application/json',
          traceparent: currentTraceparent(),
        },
        body: JSON.stringify(body),
      })
      .then(async (response) => [response.statusCode, await response.body.json()] as const)
      .catch(() => {
        throw new Problem('unavailable', `${this.name} does not answer.`);
      });
    if (status < 300) return reply;
    if (status === 401) throw new Problem('unavailable', `${this.name} does not accept this app's secret.`);
    const { code, detail, ...members } = reply as { code: ProblemCode; detail: string };
    throw new Problem(code, detail, members);
  }

  async isUp(): Promise<boolean> {
    const response = await this.#pool.request({ method: 'GET', path: '/healthz' });
    await response.body.dump();
    return response.statusCode === 200;
  }

  close(): Promise<void> {
    return this.#pool.close();
  }
}
