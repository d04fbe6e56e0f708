import { action, type Context, type Integer } from '@tokenward/sdk';
import { post } from '../lib/api.js';
import type { ApiIssue } from '../lib/issues.js';
import { type InRepository, pathIn } from '../lib/repository.js';
import { type Written, written } from '../lib/writes.js';

interface Input extends InRepository {
  /** One line. @maxLength 256 @pattern ^[^\r\n]+$ */
  title: string;
  /** Markdown. It may be empty. @maxLength 20000 */
  body: string;
}

interface Result extends Written {
  /** The new issue's number. */
  number?: Integer;
}

export const run = action(
  {
    description: 'Open an issue.',
    integrations: ['github'],
  },
  async (input: Input, ctx: Context): Promise<Result> => {
    const { title, body } = input;
    return written(async () => {
      const { number, html_url } = await post<ApiIssue>(ctx, pathIn(input, 'issues'), { title, body });
      return { number, url: html_url };
    });
  },
);
