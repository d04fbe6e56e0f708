import type { Diagnostic, Message, MessageParam } from '@tokenward/contracts';
import type { Place, ReportedTemplate } from './report.js';

export type Template = Omit<Message, 'id'> & { at: Place };

const SLOT_BOUNDS = { title: 80, label: 80, placeholder: 120, option_description: 160, description: 500 };
const BOUNDS = [...new Set(Object.values(SLOT_BOUNDS))];
const DEFAULT_PARAM_BOUNDS: Partial<Record<MessageParam['kind'], number>> = { domain: 253, dns_name: 253 };

/** The template, if all of it is written as literals. Admission judges its wording and its length. */
export function readTemplate(reported: ReportedTemplate, diagnostics: Diagnostic[]): Template | undefined {
  const { at, text } = reported;
  const isLiteral = text !== null && text.isWellFormed();
  if (!isLiteral) {
    const message =
      'a template is read before the code runs; pass `text()` one string literal of whole characters, with `{name}` for each value';
    diagnostics.push({ ...at, code: 'template_not_literal', message });
  }
  const max_length = readBound(reported, diagnostics);
  const params = reported.params.flatMap((param) => readParam(param, diagnostics) ?? []);
  const isWhole = isLiteral && max_length !== undefined && params.length === reported.params.length;
  return isWhole ? { at, msgid: text, max_length, params } : undefined;
}

function readBound(
  { at, slot, max_length }: ReportedTemplate,
  diagnostics: Diagnostic[],
): number | undefined {
  const room = slot ? SLOT_BOUNDS[slot] : undefined;
  const bound = max_length === undefined ? room : max_length;
  if (typeof bound !== 'number' || !BOUNDS.includes(bound)) {
    const message = `this \`text()\` has no known bound; write it directly in a request's argument, or give it a literal maximum length, one of ${BOUNDS.join(', ')}`;
    diagnostics.push({ ...at, code: 'template_unbounded', message });
    return undefined;
  }
  if (room !== undefined && bound > room) {
    const message = `this argument holds ${room} characters, not ${bound}; remove the maximum length`;
    diagnostics.push({ ...at, code: 'template_bound_too_large', message });
    return undefined;
  }
  return bound;
}

function readParam(
  { at, name, kind, max_length }: ReportedTemplate['params'][number],
  diagnostics: Diagnostic[],
): MessageParam | undefined {
  const bound = kind && max_length === undefined ? DEFAULT_PARAM_BOUNDS[kind] : max_length;
  if (kind && typeof bound === 'number' && Number.isInteger(bound) && bound > 0) {
    return { name, kind, max_length: bound };
  }
  const message = kind
    ? `\`${name}\` has no known bound; give \`${kind}()\` its ${kind === 'integer' ? 'digits' : 'maximum length'} as a literal number`
    : `\`${name}\` could carry any text; wrap its value, right in this call, as an integer, a domain, a DNS name or an identifier`;
  diagnostics.push({ ...at, code: 'invalid_template_param', message });
  return undefined;
}
