import type { ReportedTemplate } from '../report.js';
import { ts } from './api.js';
import { evaluate, scalar } from './constants.js';
import { bare, isWrapper, nameOf, placeOf, type Project, sdkCallee, stringLiteral } from './project.js';

type Param = ReportedTemplate['params'][number];

const SLOTS = ['title', 'label', 'placeholder', 'description'] as const;
const KINDS = new Map<string | undefined, Param['kind']>([
  ['integer', 'integer'],
  ['domain', 'domain'],
  ['dnsName', 'dns_name'],
  ['identifier', 'identifier'],
]);

/** Reads one call of `text()`. */
export function readTemplate(project: Project, call: ts.CallExpression): ReportedTemplate {
  const [template, params, options] = call.arguments;
  const bound = boundIn(project, options, 'maxLength');
  return {
    at: placeOf(call),
    text: stringLiteral(template),
    slot: slotOf(call, 'max_length' in bound),
    params: params && evaluate(project, params) !== undefined ? readParams(project, bare(params)) : [],
    ...bound,
  };
}

function slotOf(node: ts.Node, hasBound: boolean): ReportedTemplate['slot'] {
  const { parent } = node;
  if (isWrapper(parent) || ts.isConditionalExpression(parent)) return slotOf(parent, hasBound);
  if (!ts.isPropertyAssignment(parent)) return null;
  const owner = parent.parent;
  const isOption = owner.properties.some((member) => nameOf(member) === 'value');
  // An object that is not passed on at once may be the creator's own table of texts.
  if (hasBound && !isOption && !ts.isCallExpression(owner.parent)) return null;
  const slot = SLOTS.find((name) => name === nameOf(parent)) ?? null;
  return slot === 'description' && isOption ? 'option_description' : slot;
}

function readParams(project: Project, params: ts.Expression): Param[] {
  if (!ts.isObjectLiteralExpression(params))
    return [{ at: placeOf(params), name: params.getText(), kind: null }];
  return params.properties.map((member) => {
    const name = nameOf(member);
    const param = { at: placeOf(member), name: name ?? member.getText(), kind: null };
    const call = name !== undefined && ts.isPropertyAssignment(member) && bare(member.initializer);
    if (!call || !ts.isCallExpression(call)) return param;
    const kind = KINDS.get(sdkCallee(project, call)) ?? null;
    return {
      ...param,
      kind,
      ...boundIn(project, call.arguments[1], kind === 'integer' ? 'digits' : 'maxLength'),
    };
  });
}

function boundIn(
  project: Project,
  options: ts.Expression | undefined,
  name: string,
): Pick<Param, 'max_length'> {
  const members = options && evaluate(project, options);
  const bound = members instanceof Map ? members.get(name) : members;
  return bound === undefined ? {} : { max_length: scalar(bound) };
}
