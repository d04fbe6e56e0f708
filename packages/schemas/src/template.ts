import type { ActionContract, Template } from '@tokenward/contracts';
import { checkHttpTemplate } from './http-template.js';
import type { ManifestReading } from './manifest.js';
import { checkMcpTemplate } from './remote-tool.js';
import type { Report } from './report.js';
import { isTable } from './shape.js';

/** Checks the untrusted `request` of an Action that has no code. True if it can be read as a template. */
export function checkTemplate(
  request: unknown,
  action: ActionContract,
  declared: ManifestReading,
  report: Report,
): request is Template {
  // The install review lists these requests, and with no code none of them would ever be made.
  if (action.human_requests.some((kind) => kind !== 'input:password'))
    report(
      ['human_requests'],
      'invalid_template',
      'an Action with no code asks only for its Stored Inputs; remove `human_requests`',
    );
  if (action.input_files.length > 0)
    report(
      ['input_files'],
      'invalid_template',
      'an Action with no code takes a file as base64; remove `input_files`',
    );
  if (request === undefined) {
    report([], 'missing_key', 'an Action with no code needs a `request`; add it');
    return false;
  }
  if (isTable(request) && request.kind === 'mcp') return checkMcpTemplate(request, action, declared, report);
  return checkHttpTemplate(request, action, declared, report);
}
