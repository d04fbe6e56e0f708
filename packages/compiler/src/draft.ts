import { type Diagnostic, type Format, type Manifest } from '@tokenward/contracts';
import { buildMessages, type Layout, type Locator } from '@tokenward/schemas';
import { type DraftSchemas, draftSchemas } from './drafting/schemas.js';
import { type Drafting, isOverBudget, limitsOf } from './drafting/walk.js';
import type { Declaration, Definition, Place, Report, ReportedAction, Wording } from './report.js';
import { readTemplate, type Template } from './templates.js';

/** As much of a contract as a report gives. It is whole only if there are no diagnostics. */
export interface Draft {
  contract: unknown;
  locator: Locator;
  diagnostics: Diagnostic[];
}

interface DraftAction {
  id: string;
  reported: ReportedAction;
  definition: Definition;
  declaration: Declaration;
  schemas: DraftSchemas;
}

/** Lets admission judge the rest of an Action whose description is already refused. */
const STAND_IN_DESCRIPTION = 'No description.';

export function draftContract(
  report: Report,
  actions: Layout['actions'],
  { manifest, format }: { manifest?: Manifest; format: Format },
  wording: Wording,
): Draft {
  const diagnostics: Diagnostic[] = report.findings.map(({ at, code, detail }) => ({
    ...at,
    code,
    message: wording.findings[code]?.(detail) ?? code,
  }));
  const drafting: Drafting = { format, types: report.types, wording, places: new Map(), bytes: 0 };
  const byFile = new Map(report.actions.map((action) => [action.at.file, action]));

  const drafts = new Map<string, DraftAction>();
  for (const { id, file } of actions) {
    const reported = byFile.get(file);
    if (!reported?.definition) continue;
    const schemas = draftSchemas(reported.definition, reported.at, drafting);
    diagnostics.push(...schemas.diagnostics);
    if (isOverBudget(drafting)) {
      const message = `with this Action the contract passes ${limitsOf(drafting).bytes / 1024} KiB; use smaller types`;
      diagnostics.push({ ...reported.at, code: 'contract_too_large', message });
      break;
    }
    const { definition } = reported;
    const { declaration } = definition;
    if (declaration) drafts.set(id, { id, reported, definition, declaration, schemas });
  }

  const entries = [...drafts.values()].map((draft) => entryOf(draft, drafts));
  const templates = report.templates.flatMap((template) => readTemplate(template, diagnostics) ?? []);
  const messages = buildMessages(
    manifest,
    entries.map(({ description }) => description),
    templates,
  );
  return {
    contract: { version: format, actions: entries, messages },
    locator: locatorOf(drafts, drafting.places, templates),
    diagnostics,
  };
}

function entryOf({ id, reported, declaration, schemas }: DraftAction, drafts: Map<string, DraftAction>) {
  const { verifier, stored_inputs, human_requests, ...declared } = declaration;
  const { diagnostics, ...derived } = schemas;
  // A verifier compares types, which says nothing new while one of them is refused.
  const target = typeof verifier?.action === 'string' ? drafts.get(verifier.action) : undefined;
  const isComparable = diagnostics.length === 0 && !target?.schemas.diagnostics.length;
  return {
    id,
    description: reported.description ?? STAND_IN_DESCRIPTION,
    ...declared,
    stored_inputs: stored_inputs && stored_inputs.toSorted(),
    human_requests: human_requests && human_requests.toSorted(),
    ...derived,
    ...(verifier !== undefined && isComparable && { verifier }),
  };
}

function locatorOf(
  drafts: Map<string, DraftAction>,
  places: Drafting['places'],
  templates: Template[],
): Locator {
  // A template used twice is judged by its smaller bound, so that use takes the blame.
  const byText = new Map(
    templates.toSorted((a, b) => b.max_length - a.max_length).map(({ msgid, at }) => [msgid, at]),
  );
  return {
    message: (msgid) => byText.get(msgid),
    action(id, path) {
      const draft = drafts.get(id);
      return draft && placeIn(draft, path, places);
    },
  };
}

function placeIn(
  { reported, definition, schemas }: DraftAction,
  path: readonly string[],
  places: Drafting['places'],
): Place | undefined {
  const [member] = path;
  switch (member) {
    case undefined:
      return reported.at;
    case 'input_files':
      return definition.parameters.find(({ name }) => name === schemas.input_files.at(-1))?.at;
    case 'input_schema':
    case 'output_schema':
      return places.get(path.reduce<unknown>(memberOf, schemas));
    default: {
      const names = member === 'verifier' || member === 'idempotency' ? ['effect', ...path] : path;
      const line = names
        .map((name) => memberOf(reported.lines, name))
        .findLast((line) => typeof line === 'number');
      return line === undefined ? undefined : { file: reported.at.file, line };
    }
  }
}

function memberOf(parent: unknown, name: string): unknown {
  return typeof parent === 'object' && parent
    ? Object.getOwnPropertyDescriptor(parent, name)?.value
    : undefined;
}
