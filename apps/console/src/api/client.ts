import i18next from 'i18next';
import createClient from 'openapi-fetch';
import type { components, paths } from '@tokenward/api';
import type { Diagnostic } from './types';

type Problem = components['schemas']['Problem'] & { diagnostics?: Diagnostic[] };

export class ApiError extends Error {
  readonly code: Problem['code'];

  constructor(readonly problem: Problem) {
    super(problem.detail);
    this.code = problem.code;
  }
}

export const api = createClient<paths>();
api.use({
  onRequest: ({ request }) => request.headers.set('accept-language', i18next.language) as undefined,
});

/** The reply's body, or its problem thrown. */
export async function ok<Data>(
  request: Promise<{ data?: Data; error?: Problem; response: Response }>,
): Promise<Data> {
  const { data, error, response } = await request;
  if (response.ok) return data as Data;
  throw error?.code ? new ApiError(error) : new Error(`HTTP ${response.status}`);
}

/** The options that send a file's bytes as they are. OpenAPI types such a body as a string. */
export function bytesOf(file: Blob | undefined) {
  return { body: '', bodySerializer: () => file, headers: { 'content-type': 'application/octet-stream' } };
}
