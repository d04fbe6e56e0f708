import { action, type Context, identifier, integer, text } from '@tokenward/sdk';
import { post } from '../lib/api.js';
import type { ApiPost } from '../lib/posts.js';
import { type Numbered, pathIn } from '../lib/repository.js';
import { isQuotable, type Written, written } from '../lib/writes.js';

interface Input extends Numbered {
  /** Markdown. @minLength 1 @maxLength 20000 */
  body: string;
}

export const run = action(
  {
    description: 'Comment on an issue or pull request, once a person has approved it.',
    integrations: ['github'],
    humanRequests: ['approval'],
  },
  async (input: Input, ctx: Context): Promise<Written> => {
    const { owner, repo, number, body } = input;
    await ctx.requestApproval({
      title: text('Post this comment on GitHub?'),
      description: isQuotable(repo)
        ? text(
            'This comments on {owner}/{repo}#{number}, as the connected account. Everyone who can see the repository can read it. The input shows its text.',
            {
              owner: identifier(owner, { maxLength: 39 }),
              repo: identifier(repo, { maxLength: 100 }),
              number: integer(number, { digits: 9 }),
            },
          )
        : text(
            'This comments on #{number} in a repository of {owner}, as the connected account. Everyone who can see the repository can read it. The input shows the repository and the text.',
            { owner: identifier(owner, { maxLength: 39 }), number: integer(number, { digits: 9 }) },
          ),
    });
    return written(async () => {
      const { html_url } = await post<ApiPost>(ctx, pathIn(input, 'issues', number, 'comments'), { body });
      return { url: html_url };
    });
  },
);
