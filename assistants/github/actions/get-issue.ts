import { action, type Context } from '@tokenward/sdk';
import { get } from '../lib/api.js';
import { type ApiIssue, type Issue, toIssue } from '../lib/issues.js';
import { type Body, LONGEST, toBody } from '../lib/posts.js';
import { type Numbered, pathIn } from '../lib/repository.js';

interface Result extends Issue, Body {}

export const run = action(
  { description: 'Read one issue, without its comments.', integrations: ['github'], effect: 'read_only' },
  async (input: Numbered, ctx: Context): Promise<Result> => {
    const issue = await get<ApiIssue>(ctx, pathIn(input, 'issues', input.number));
    if (issue.pull_request) throw new Error(`#${input.number} is a pull request. Use get-pull-request.`);
    return { ...toIssue(issue), ...toBody(issue, LONGEST.description) };
  },
);
