// What is told of an audit event. It leaves Tokenward, so it has no input, no body and nothing that could answer.
// Only `audit`, which is the whole event, has a write's title.
import { ENDED_STATUSES, type JsonObject, REFRESH_INTERRUPTED } from '@tokenward/contracts';
import { visible } from '@tokenward/schemas';
import type { AuditEntry } from '../audit/audit.schema.js';
import type { Link } from '../audit/chain.js';
import { PAGES } from '../platform/links.js';
import type { Webhook } from './notices.schema.js';

export interface Notice {
  /** It stays the same when a delivery is repeated. */
  id: string;
  type: Webhook['events'][number];
  timestamp: string;
  data: JsonObject & { url: string };
  /** What happened, in one line. */
  sentence: string;
}

const ENDINGS = [...ENDED_STATUSES, 'uncertain'];

const pageOf = (workspace: string, operation: string | null): string =>
  operation ? PAGES.operation(workspace, operation) : PAGES.audit(workspace);

export function auditNotice(entry: AuditEntry, publicUrl: string): Notice {
  const { id, type, at, workspace, operation_id, names } = entry;
  const about = Object.values(names).join('; ');
  return {
    id: `${id}-audit`,
    type: 'audit',
    timestamp: at,
    sentence: visible(`${type} in ${workspace}${about && `: ${about}`}.`, 500),
    data: {
      ...entry,
      details: entry.details as JsonObject,
      url: publicUrl + pageOf(workspace, operation_id),
    },
  };
}

/** The other kinds, which are queued. */
export function noticesOf(event: Link, publicUrl: string): Notice[] {
  const { id, type, at, workspace_id: workspace, operation_id } = event;
  const details: JsonObject = JSON.parse(event.details);
  const {
    assistant = null,
    action = null,
    kind = null,
    caller = null,
    provider = null,
    writes = 0,
  } = details;
  const url = publicUrl + pageOf(workspace, operation_id);
  const notice = (type: Notice['type'], sentence: string, data: JsonObject): Notice => ({
    ...{ id: `${id}-${type.replace('.', '-')}`, type, timestamp: at, sentence: visible(sentence, 500) },
    data: { workspace, operation_id, url, ...data },
  });

  const notices: Notice[] = [];
  const [name, status] = [`${String(assistant)}/${String(action)}`, type.replace(/^operation\./, '')];
  if (status === 'waiting') {
    const asks = writes
      ? `asks to make ${writes === 1 ? 'a write' : `${String(writes)} writes`} with`
      : 'needs an answer for';
    notices.push(
      notice('request.created', `${String(caller)} ${asks} ${name}.`, {
        assistant,
        action,
        kind,
        caller,
        writes,
      }),
    );
  } else if (ENDINGS.includes(status)) {
    const { write_counts = null } = details;
    notices.push(
      notice('operation.ended', `${name}: ${status}.`, { assistant, action, status, write_counts }),
    );
  } else if (type === 'integration.refresh_failed' && details.broken) {
    const { personal = null } = details;
    const data = {
      assistant,
      provider,
      ...(personal && { personal }),
      url: publicUrl + PAGES.assistant(workspace, String(assistant)),
    };
    const why = details.reason === REFRESH_INTERRUPTED ? ', as a renewal of its tokens was interrupted' : '';
    const sentence =
      details.reason === 'token_refused'
        ? `${String(provider)} no longer accepts the token of ${String(assistant)}. Paste a new one.`
        : `${String(assistant)} must be connected to ${String(provider)} again${why}.`;
    notices.push(notice('connection.broken', sentence, data));
  }
  return notices;
}

/** Slack reads `<…>` as a link or a mention, and these three escapes are the only ones that it has. */
export function slackText({ sentence, data }: Notice): string {
  const escaped = sentence.replaceAll('&', '&amp;').replaceAll('<', '&lt;').replaceAll('>', '&gt;');
  return `${escaped} <${data.url}|Open in Tokenward>`;
}

/** A failure is shown in the console, so it quotes nothing that the receiver said. */
export type Sending = 'sent' | 'unwanted' | { failure: string };
