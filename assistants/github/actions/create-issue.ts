import { action, type Context, identifier, type Integer, text } from '@tokenward/sdk';
import { post } from '../lib/api.js';
import type { ApiIssue } from '../lib/issues.js';
import { type InRepository, pathIn } from '../lib/repository.js';
import { isQuotable, type Written, written } from '../lib/writes.js';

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
    description: 'Open an issue, once a person has approved it.',
    integrations: ['github'],
    humanRequests: ['approval'],
  },
  async (input: Input, ctx: Context): Promise<Result> => {
    const { owner, repo, title, body } = input;
    await ctx.requestApproval({
      title: text('Open this issue on GitHub?'),
      description: isQuotable(repo)
        ? text(
            'This opens an issue in {owner}/{repo}, as the connected account. Everyone who can see the repository can read it. The input shows its title and text.',
            { owner: identifier(owner, { maxLength: 39 }), repo: identifier(repo, { maxLength: 100 }) },
          )
        : text(
            'This opens an issue in a repository of {owner}, as the connected account. Everyone who can see the repository can read it. The input shows the repository, the title and the text.',
            { owner: identifier(owner, { maxLength: 39 }) },
          ),
    });
    return written(async () => {
      const { number, html_url } = await post<ApiIssue>(ctx, pathIn(input, 'issues'), { title, body });
      return { number, url: html_url };
    });
  },
);
