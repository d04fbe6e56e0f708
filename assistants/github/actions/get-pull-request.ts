import { action, type Context, type Integer } from '@tokenward/sdk';
import { get } from '../lib/api.js';
import { type ApiPullRequest, type PullRequest, toPullRequest } from '../lib/issues.js';
import { type Body, LONGEST, toBody } from '../lib/posts.js';
import { type Numbered, pathIn } from '../lib/repository.js';

interface Size {
  commits: Integer;
  changed_files: Integer;
  /** Lines added. */
  additions: Integer;
  /** Lines removed. */
  deletions: Integer;
}

interface Result extends PullRequest, Body, Size {}

export const run = action(
  {
    description: 'Read one pull request, without its diff or comments.',
    integrations: ['github'],
    effect: 'read_only',
  },
  async (input: Numbered, ctx: Context): Promise<Result> => {
    const pull = await get<ApiPullRequest & Size>(ctx, pathIn(input, 'pulls', input.number));
    const { commits, changed_files, additions, deletions } = pull;
    return {
      ...toPullRequest(pull),
      ...toBody(pull, LONGEST.description),
      commits,
      changed_files,
      additions,
      deletions,
    };
  },
);
