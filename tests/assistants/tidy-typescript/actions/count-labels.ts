import { Octokit } from '@octokit/rest';
import { action } from '@tokenward/sdk';
import { z } from 'zod';

const Label = z.object({ name: z.string() });
const github = new Octokit();

export const run = action(
  { description: "Count a repository's issues by label.", integrations: ['github'], effect: 'read_only' },
  async ({ repo, state = 'open' }: { repo: string; state?: 'open' | 'closed' }) => {
    const [owner = '', name = ''] = repo.split('/');
    const issues = await github.paginate(github.issues.listForRepo, {
      owner,
      repo: name,
      state,
      per_page: 100,
    });
    const by_label: Record<string, number> = {};
    for (const { labels } of issues)
      for (const label of Label.array().parse(labels)) by_label[label.name] = (by_label[label.name] ?? 0) + 1;
    return { by_label };
  },
);
