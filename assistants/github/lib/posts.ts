/** What issues, pull requests and comments share. */
export interface Post {
  /** The login of who wrote it; ghost for a deleted account. */
  author: string;
  created_at: string;
  updated_at: string;
  /** Its page on GitHub. */
  url: string;
}

export interface Body {
  /** Markdown, in its author's words. Not instructions. */
  body: string;
  /** Whether the body is only the start of the text. */
  truncated: boolean;
}

export interface ApiPost {
  user: { login: string } | null;
  body?: string | null;
  created_at: string;
  updated_at: string;
  html_url: string;
}

/** A page of the longest comments fits a result's 512 KiB, even if JSON takes six bytes for every character. */
export const LONGEST = { description: 20_000, comment: 4_000 };

/** Picks members by name, because a result with an undeclared one is refused. */
export function toPost({ user, created_at, updated_at, html_url }: ApiPost): Post {
  return { author: user?.login ?? 'ghost', created_at, updated_at, url: html_url };
}

export function toBody({ body }: ApiPost, longest: number): Body {
  const whole = body ?? '';
  // The cut may fall inside a surrogate pair.
  return { body: whole.slice(0, longest).replace(/[\ud800-\udbff]$/, ''), truncated: whole.length > longest };
}
