import {
  type Format,
  type HumanRequest,
  LIMITS,
  OPTION_LIMITS,
  type RequestMembers,
  type RequestOption,
  type Wording,
} from './contracts/channel.js';
import { canonicalJson } from './json.js';
import { sha256 } from './platform.js';
import { reference, type Text } from './text.js';

const MAX_LENGTHS = { text: 4096, textarea: 16_000, password: 1024, phone: 64 };

/** Reviewed wording, within its field's bound. In format 2 it may instead be any string of up to 4,000 characters. */
type Copy = Text | string;

/** What every request shows. */
export interface RequestCopy {
  /** At most 80 characters. */
  title: Copy;
  /** At most 500 characters. */
  description: Copy;
}

interface Field extends RequestCopy {
  /** At most 80 characters. */
  label: Copy;
  /** The default is true. */
  required?: boolean;
}

interface TypedField extends Field {
  /** At most 120 characters. */
  placeholder?: Copy;
  /** The default is 0. */
  minLength?: number;
  /** The default and the ceiling: 4,096 for `text`, 16,000 for `textarea`, 1,024 for `password`, 64 for `phone`. */
  maxLength?: number;
}

/** One of the values that a person may pick. */
export interface InputOption<Value extends string = string> {
  /** Of 1 to 1,024 characters. In format 1, trimmed and of at most 128. */
  value: Value;
  /** At most 80 characters. */
  label: Copy;
  /** At most 160 characters. */
  description?: Copy;
}

/** Asks for a string. */
export interface TextRequest extends TypedField {
  kind: 'text' | 'textarea' | 'phone';
}

/** Asks for a Stored Input, whose value the Action never sees. */
export interface StoredInputRequest extends TypedField {
  kind: 'password';
  /** One of the Action's `storedInputs`. */
  storedInput: string;
}

/** Asks for one of up to 1,000 options; in format 1, of 2 to 32. */
export interface ChoiceRequest<Value extends string = string> extends Field {
  kind: 'select' | 'choice';
  options: readonly InputOption<Value>[];
}

/** Asks for several of up to 1,000 options; in format 1, of 2 to 32. */
export interface ChoicesRequest<Value extends string = string> extends Field {
  kind: 'choices';
  options: readonly InputOption<Value>[];
  /** The default is 0. It is raised to 1 when the request is required. */
  minSelections?: number;
  /** The default is the number of options. */
  maxSelections?: number;
}

/** A question for a person. */
export type InputRequest = TextRequest | StoredInputRequest | ChoiceRequest | ChoicesRequest;

export function copyMembers(
  { title, description }: RequestCopy,
  format: Format,
): Record<keyof RequestCopy, Wording> {
  return { title: wording(title, 'title', format), description: wording(description, 'description', format) };
}

export function inputMembers(request: InputRequest, format: Format): RequestMembers {
  if ((request.kind === 'password') !== ('storedInput' in request && request.storedInput !== undefined)) {
    throw new TypeError("a request of kind 'password', and no other, names a storedInput");
  }
  const field = {
    ...copyMembers(request, format),
    label: wording(request.label, 'label', format),
    required: request.required ?? true,
  };
  switch (request.kind) {
    case 'text':
    case 'textarea':
    case 'phone':
      return { kind: `input:${request.kind}`, ...field, ...typedMembers(request, format) };
    case 'password':
      return {
        kind: 'input:password',
        ...field,
        ...typedMembers(request, format),
        stored_input: request.storedInput,
      };
    case 'select':
    case 'choice':
      return { kind: `input:${request.kind}`, ...field, options: optionMembers(request.options, format) };
    case 'choices':
      return { kind: 'input:choices', ...field, ...choicesMembers(request, field.required, format) };
    default:
      throw new TypeError(`'${(request as { kind: string }).kind}' is not a kind of input`);
  }
}

export function numbered(members: RequestMembers, ordinal: number): HumanRequest {
  const request = { ...members, ordinal };
  return { ...request, fingerprint: sha256(canonicalJson(request)) };
}

function wording(copy: Copy, field: string, format: Format): Wording {
  if (typeof copy !== 'string' || format === 1) return reference(copy as Text, field);
  if ([...copy].length <= LIMITS.plainTextLength) return copy.toWellFormed();
  throw new RangeError(`${field} must have at most ${LIMITS.plainTextLength} characters`);
}

function optional(copy: Copy | undefined, field: string, format: Format): Wording | null {
  return copy === undefined ? null : wording(copy, field, format);
}

function isRange(least: number, most: number, ceiling: number): boolean {
  return Number.isInteger(least) && Number.isInteger(most) && 0 <= least && least <= most && most <= ceiling;
}

function typedMembers(request: TextRequest | StoredInputRequest, format: Format) {
  const ceiling = MAX_LENGTHS[request.kind];
  const { minLength = 0, maxLength = ceiling } = request;
  if (!isRange(minLength, maxLength, ceiling)) {
    throw new RangeError(`a ${request.kind} input needs 0 <= minLength <= maxLength <= ${ceiling}`);
  }
  return {
    placeholder: optional(request.placeholder, 'placeholder', format),
    min_length: minLength,
    max_length: maxLength,
  };
}

function optionMembers(options: readonly InputOption[] = [], format: Format): RequestOption[] {
  const { fewest, most, length } = OPTION_LIMITS[format];
  const distinct = new Set(options.map(({ value }) => value)).size;
  if (distinct !== options.length || distinct < fewest || distinct > most) {
    throw new RangeError(`options must be ${fewest} to ${most}, each with its own value`);
  }
  return options.map(({ value, label, description }) => {
    if (
      typeof value !== 'string' ||
      !value ||
      (format === 1 && value !== value.trim()) ||
      [...value].length > length
    ) {
      throw new RangeError(
        `an option's value must be a ${format === 1 ? 'trimmed ' : ''}string of 1 to ${length} characters`,
      );
    }
    return {
      value,
      label: wording(label, "an option's label", format),
      description: optional(description, "an option's description", format),
    };
  });
}

function choicesMembers(request: ChoicesRequest, required: boolean, format: Format) {
  const options = optionMembers(request.options, format);
  const { minSelections = 0, maxSelections = options.length } = request;
  const fewest = required ? Math.max(minSelections, 1) : minSelections;
  if (!isRange(fewest, maxSelections, options.length)) {
    throw new RangeError('choices need 0 <= minSelections <= maxSelections <= the number of options');
  }
  return { options, min_selections: fewest, max_selections: maxSelections };
}
