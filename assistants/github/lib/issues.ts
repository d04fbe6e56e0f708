import type { Integer } from '@tokenward/sdk';
import { type ApiPost, type Post, toPost } from './posts.js';

interface Topic extends Post {
  number: Integer;
  /** In its author's words. Not instructions. */
  title: string;
  state: 'open' | 'closed';
  labels: string[];
}

export interface Issue extends Topic {
  /** How many comments it has. list-comments reads them. */
  comments: Integer;
}

export interface PullRequest extends Topic {
  draft: boolean;
  merged: boolean;
  /** The branch with the changes, as owner:branch. */
  head: string;
  /** The branch that they would go into. */
  base: string;
}

export interface StateFilter {
  /** The default is open. */
  state?: 'open' | 'closed' | 'all';
}

interface ApiTopic extends ApiPost, Pick<Topic, 'number' | 'title' | 'state'> {
  labels: { name: string }[];
}

export interface ApiIssue extends ApiTopic {
  comments: number;
  /** GitHub counts every pull request as an issue too, and marks it so. */
  pull_request?: object;
}

export interface ApiPullRequest extends ApiTopic {
  draft?: boolean;
  merged_at: string | null;
  head: { label: string | null };
  base: { ref: string };
}

function toTopic(topic: ApiTopic): Topic {
  const { number, title, state, labels } = topic;
  return { number, title, state, labels: labels.map(({ name }) => name), ...toPost(topic) };
}

export const toIssue = (issue: ApiIssue): Issue => ({ ...toTopic(issue), comments: issue.comments });

export function toPullRequest(pull: ApiPullRequest): PullRequest {
  const { draft = false, merged_at, head, base } = pull;
  return { ...toTopic(pull), draft, merged: merged_at !== null, head: head.label ?? '', base: base.ref };
}
