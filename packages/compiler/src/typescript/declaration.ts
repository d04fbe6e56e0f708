import type { Declaration, ReportedAction } from '../report.js';
import { ts } from './api.js';
import { type Constant, evaluate, isKnown, scalar } from './constants.js';
import { findAll, nameOf, placeOf, type Project, report } from './project.js';

/** Under the contract's names. Absent, with a finding, if only running the code would tell it. */
export function readDeclaration(project: Project, node: ts.Expression): Declaration | undefined {
  const declared = evaluate(project, node);
  if (!(declared instanceof Map)) {
    report(project, node, 'declaration_not_constant', 'the declaration');
    return undefined;
  }
  const unknown = [...declared].filter(([name, value]) => name !== 'description' && !isKnown(value));
  for (const [name] of unknown) {
    const written = membersIn(node).find((member) => nameOf(member) === name);
    report(project, written ?? node, 'declaration_not_constant', `\`${name}\``);
  }
  if (unknown.length > 0) return undefined;
  return {
    integrations: list(declared.get('integrations')),
    stored_inputs: list(declared.get('storedInputs')),
    human_requests: list(declared.get('humanRequests')),
    ...effectOf(declared.get('effect')),
    ...(declared.get('limits') !== undefined && { limits: limitsOf(declared.get('limits')) }),
  };
}

/** Where each member is written, under the contract's names. */
export function linesOf(node: ts.Expression): ReportedAction['lines'] {
  return Object.fromEntries(
    membersIn(node)
      .reverse()
      .map((member) => [inSnakeCase(nameOf(member) ?? ''), placeOf(member).line]),
  );
}

const inSnakeCase = (name: string): string =>
  name.replace(/[A-Z]/g, (capital) => `_${capital.toLowerCase()}`);

function membersIn(node: ts.Expression) {
  return findAll(node, (part) => ts.isPropertyAssignment(part) || ts.isShorthandPropertyAssignment(part));
}

function list(values: Constant = []) {
  return Array.isArray(values) ? values.map(scalar) : null;
}

function effectOf(effect: Constant = 'mutating'): Pick<Declaration, 'effect' | 'verifier' | 'idempotency'> {
  if (!(effect instanceof Map)) return { effect: scalar(effect) };
  const verifier = effect.get('verifier');
  const idempotency = effect.get('idempotency');
  return {
    effect: 'mutating',
    ...(verifier !== undefined && { verifier: verifierOf(verifier) }),
    ...(idempotency !== undefined && { idempotency: idempotencyOf(idempotency) }),
  };
}

function verifierOf(verifier: Constant): Declaration['verifier'] {
  if (!(verifier instanceof Map)) return null;
  return {
    action: scalar(verifier.get('action')),
    input: mapMembers(verifier.get('inputs'), (binding) => mapMembers(binding, scalar)),
    outcome: scalar(verifier.get('outcome')),
    result: scalar(verifier.get('result')),
  };
}

function idempotencyOf(idempotency: Constant): Declaration['idempotency'] {
  if (!(idempotency instanceof Map)) return null;
  const member = (name: string) => scalar(idempotency.get(name));
  return {
    provider: member('provider'),
    key: { location: member('keyLocation'), name: member('keyName') },
    scope: member('scope'),
    retention_seconds: member('retentionSeconds'),
    same_payload_required: member('samePayloadRequired'),
  };
}

function limitsOf(limits: Constant): Declaration['limits'] {
  if (!(limits instanceof Map)) return null;
  const given = [...limits].filter(([, value]) => value !== undefined);
  return Object.fromEntries(given.map(([name, value]) => [inSnakeCase(name), scalar(value)]));
}

function mapMembers<T>(value: Constant, map: (member: Constant) => T): Record<string, T> | null {
  return value instanceof Map
    ? Object.fromEntries([...value].map(([name, member]) => [name, map(member)]))
    : null;
}
