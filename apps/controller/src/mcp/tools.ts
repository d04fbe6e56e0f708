import type { Tool } from '@modelcontextprotocol/server';
import { type ActionContract, isAuthorization, isPlanned } from '@tokenward/contracts';
import { sha256 } from '@tokenward/schemas';
import type { Release } from '../assistants/release.js';
import { callable } from '../assistants/views.js';
import type { AgentCaller } from '../platform/http/caller.js';
import { UUID } from '../platform/http/common.schema.js';
import { MOST_LISTED, searchTools } from './search-tools.js';
import { toolSchemas } from './tool-schemas.js';

/** Leaves room for a client's own prefix under the 64 characters that some model APIs allow. */
export const LONGEST_NAME = 48;

export const WAIT_TOOL: Tool = {
  name: 'wait_for_operation',
  description:
    'Wait for an operation that is running or needs a person, and return its result. It starts nothing, so it is safe to repeat.',
  inputSchema: {
    type: 'object',
    properties: {
      operation_id: {
        type: 'string',
        description: 'The handle that another tool gave.',
        pattern: UUID.source,
      },
    },
    required: ['operation_id'],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true, idempotentHint: true, openWorldHint: false },
};

export const GUIDANCE_TOOL: Tool = {
  name: 'read_guidance',
  description: "Read how an Assistant's creators say its tools should be used. Once is enough.",
  inputSchema: {
    type: 'object',
    properties: { assistant: { type: 'string', description: "The part of a tool's name before `__`." } },
    required: ['assistant'],
    additionalProperties: false,
  },
  annotations: { readOnlyHint: true, idempotentHint: true, openWorldHint: false },
};

/** Whether each Action is listed as a tool, or the search tools in their place. */
export const LISTINGS = ['all', 'search'] as const;
export type Listing = (typeof LISTINGS)[number];

export function toolsFor(releases: Release[], caller: AgentCaller, asked?: Listing): Tool[] {
  const reached = releases.flatMap((release) =>
    listed(release, caller).map((action) => ({ release, action })),
  );
  const listing = asked ?? (caller.searches && reached.length > MOST_LISTED ? 'search' : 'all');
  return [
    ...(listing === 'search'
      ? searchTools([...new Set(reached.map(({ release }) => release.assistant))])
      : reached.map(({ release, action }) => toolOf(release, action))),
    ...(guided(releases, caller).length > 0 ? [GUIDANCE_TOOL] : []),
    WAIT_TOOL,
  ];
}

/** The Assistants that have guidance, and a tool for this caller. */
export function guided(releases: Release[], caller: AgentCaller): Release[] {
  return releases.filter((release) => release.manifest.shimpz.genesis && listed(release, caller).length > 0);
}

/** A verifier is for Tokenward to call. */
export function listed(release: Release, caller: AgentCaller): ActionContract[] {
  const verifiers = new Set(release.contract.actions.map(({ verifier }) => verifier?.action));
  return callable(release, caller).filter(({ id }) => !verifiers.has(id));
}

export function toolName(assistant: string, action: string): string {
  const name = `${assistant}__${action}`;
  return name.length > LONGEST_NAME ? `${name.slice(0, 39)}_${sha256(name).slice(0, 8)}` : name;
}

export function descriptionOf({ assistant, manifest: { shimpz } }: Release, action: ActionContract): string {
  const notes = [
    ...(action.human_requests.some(isAuthorization) ? ['A person must authorize each call.'] : []),
    ...(isPlanned(shimpz.spec, action)
      ? ['Its writes wait until a person, or a rule of theirs, approves them.']
      : []),
    ...action.input_files.map(
      (name) => `\`${name}\` is the id of a file that was uploaded to Tokenward with this key.`,
    ),
    // Many frameworks never show a model the server's instructions.
    ...(shimpz.genesis ? [`See ${GUIDANCE_TOOL.name} for "${assistant}" before first use.`] : []),
  ];
  // An imported description is often a title, with no full stop.
  const stop = notes.length > 0 && /[\p{L}\d]$/u.test(action.description) ? '.' : '';
  return [action.description + stop, ...notes].join(' ');
}

function toolOf(release: Release, action: ActionContract): Tool {
  const [{ assistant }, { shimpz }] = [release, release.manifest];
  const readOnly = action.effect === 'read_only';
  return {
    name: toolName(assistant, action.id),
    title: `${shimpz.name}${assistant === shimpz.id ? '' : ` (${assistant})`}: ${action.id}`,
    description: descriptionOf(release, action),
    ...toolSchemas(action, shimpz.spec),
    annotations: {
      readOnlyHint: readOnly,
      destructiveHint: !readOnly,
      idempotentHint: readOnly,
      openWorldHint: true,
    },
  };
}
