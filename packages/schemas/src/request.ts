import type { ActionContract, HumanRequest, Wording } from '@tokenward/contracts';
import { LIMITS, OPTION_LIMITS } from '@tokenward/contracts';
import type { Admitted } from './admit.js';
import { canonicalJson, sha256 } from './canonical.js';
import type { Language } from './locales.js';
import type { Parsed } from './parser.js';
import { renderMessage } from './render.js';
import { lengthOf } from './text.js';

export { answerProblem, storedValueProblem } from '@tokenward/contracts/channel';

const COPY_BOUNDS = { title: 80, label: 80, placeholder: 120, option: 160, description: 500 };
const LONGEST_ANSWER = {
  'input:text': 4096,
  'input:textarea': 16_000,
  'input:password': 1024,
  'input:phone': 64,
};

type Messages = Pick<Admitted, 'contract' | 'translations'>;

/** Why an Action may not put this request before a person, having had `answered` answers. The SDK is not trusted. */
export function requestProblem(
  request: HumanRequest,
  action: ActionContract,
  messages: Messages,
  answered: number,
): string | undefined {
  const { fingerprint, ...members } = request;
  if (!action.human_requests.includes(request.kind)) return `the kind ${request.kind} is not declared`;
  // A Stored Input takes no ordinal, and is asked for again if it was cleared while a later request waited.
  if ('stored_input' in request ? request.ordinal > answered : request.ordinal !== answered)
    return 'it is out of order';
  if (request.ordinal >= LIMITS.requestsPerOperation)
    return `an operation makes at most ${LIMITS.requestsPerOperation}`;
  if (fingerprint !== sha256(canonicalJson(members))) return 'its fingerprint is wrong';
  if ('max_length' in request) {
    if (request.min_length > request.max_length || request.max_length > LONGEST_ANSWER[request.kind])
      return 'its lengths are out of range';
    if (request.stored_input !== undefined && !action.stored_inputs.includes(request.stored_input))
      return 'its Stored Input is not declared';
  }
  if ('options' in request) {
    const values = request.options.map(({ value }) => value);
    const { version } = messages.contract;
    const { fewest, most, length } = OPTION_LIMITS[version];
    if (values.length < fewest || values.length > most || values.some((value) => lengthOf(value) > length))
      return `it needs ${fewest} to ${most} options, each of at most ${length} characters`;
    if (
      new Set(values).size < values.length ||
      (version === 1 && values.some((value) => value !== value.trim()))
    )
      return 'its options are not unique and trimmed';
  }
  if (
    request.kind === 'input:choices' &&
    (request.min_selections > request.max_selections || request.max_selections > request.options.length)
  ) {
    return 'its selection counts are out of range';
  }
  const rendered = renderRequest(request, messages, 'en');
  return rendered.ok ? undefined : rendered.problem;
}

/** The request with each message in a language. In format 1, only reviewed wording can reach a person. */
export function renderRequest(
  request: HumanRequest,
  { contract, translations }: Messages,
  language: Language,
): Parsed<HumanRequest<string>> {
  let problem: string | undefined;
  const say = (ref: Wording, field: keyof typeof COPY_BOUNDS): string => {
    if (typeof ref === 'string') {
      if (contract.version === 1) problem ??= `its ${field} is not a message of the catalog`;
      return ref;
    }
    const text = renderMessage(contract, translations, ref, language, COPY_BOUNDS[field]);
    if (text.ok) return text.value;
    problem ??= text.problem;
    return '';
  };
  const value = {
    ...request,
    title: say(request.title, 'title'),
    description: say(request.description, 'description'),
    ...('label' in request && { label: say(request.label, 'label') }),
    ...('placeholder' in request &&
      request.placeholder && { placeholder: say(request.placeholder, 'placeholder') }),
    ...('options' in request && {
      options: request.options.map(({ value, label, description }) => ({
        value,
        label: say(label, 'label'),
        description: description && say(description, 'option'),
      })),
    }),
  } as HumanRequest<string>;
  return problem === undefined ? { ok: true, value } : { ok: false, problem };
}
