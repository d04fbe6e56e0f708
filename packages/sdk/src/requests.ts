import type { HumanRequest, MessageRef, RequestMembers, RequestOption } from './contracts/channel.js';
import { canonicalJson } from './json.js';
import { sha256 } from './platform.js';
import { reference, type Text } from './text.js';

const MAX_LENGTHS = { text: 4096, textarea: 16_000, password: 1024, phone: 64 };
const MAX_OPTIONS = 32;
const MAX_OPTION_LENGTH = 128;

/** What every request shows. */
export interface RequestCopy {
  /** At most 80 characters. */
  title: Text;
  /** At most 500 characters. */
  description: Text;
}

interface Field extends RequestCopy {
  /** At most 80 characters. */
  label: Text;
  /** The default is true. */
  required?: boolean;
}

interface TypedField extends Field {
  /** At most 120 characters. */
  placeholder?: Text;
  /** The default is 0. */
  minLength?: number;
  /** The default and the ceiling: 4,096 for `text`, 16,000 for `textarea`, 1,024 for `password`, 64 for `phone`. */
  maxLength?: number;
}

/** One of the values that a person may pick. */
export interface InputOption<Value extends string = string> {
  /** Trimmed, and of 1 to 128 characters. */
  value: Value;
  /** At most 80 characters. */
  label: Text;
  /** At most 160 characters. */
  description?: Text;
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

/** Asks for one of 2 to 32 options. */
export interface ChoiceRequest<Value extends string = string> extends Field {
  kind: 'select' | 'choice';
  options: readonly InputOption<Value>[];
}

/** Asks for several of 2 to 32 options. */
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

export function copyMembers({ title, description }: RequestCopy): {
  title: MessageRef;
  description: MessageRef;
} {
  return { title: reference(title, 'title'), description: reference(description, 'description') };
}

export function inputMembers(request: InputRequest): RequestMembers {
  if ((request.kind === 'password') !== ('storedInput' in request && request.storedInput !== undefined)) {
    throw new TypeError("a request of kind 'password', and no other, names a storedInput");
  }
  const field = {
    ...copyMembers(request),
    label: reference(request.label, 'label'),
    required: request.required ?? true,
  };
  switch (request.kind) {
    case 'text':
    case 'textarea':
    case 'phone':
      return { kind: `input:${request.kind}`, ...field, ...typedMembers(request) };
    case 'password':
      return {
        kind: 'input:password',
        ...field,
        ...typedMembers(request),
        stored_input: request.storedInput,
      };
    case 'select':
    case 'choice':
      return { kind: `input:${request.kind}`, ...field, options: optionMembers(request.options) };
    case 'choices':
      return { kind: 'input:choices', ...field, ...choicesMembers(request, field.required) };
    default:
      throw new TypeError(`'${(request as { kind: string }).kind}' is not a kind of input`);
  }
}

export function numbered(members: RequestMembers, ordinal: number): HumanRequest {
  const request = { ...members, ordinal };
  return { ...request, fingerprint: sha256(canonicalJson(request)) };
}

function optional(copy: Text | undefined, field: string): MessageRef | null {
  return copy === undefined ? null : reference(copy, field);
}

function isRange(least: number, most: number, ceiling: number): boolean {
  return Number.isInteger(least) && Number.isInteger(most) && 0 <= least && least <= most && most <= ceiling;
}

function typedMembers(request: TextRequest | StoredInputRequest) {
  const ceiling = MAX_LENGTHS[request.kind];
  const { minLength = 0, maxLength = ceiling } = request;
  if (!isRange(minLength, maxLength, ceiling)) {
    throw new RangeError(`a ${request.kind} input needs 0 <= minLength <= maxLength <= ${ceiling}`);
  }
  return {
    placeholder: optional(request.placeholder, 'placeholder'),
    min_length: minLength,
    max_length: maxLength,
  };
}

function optionMembers(options: readonly InputOption[] = []): RequestOption[] {
  const distinct = new Set(options.map(({ value }) => value)).size;
  if (distinct !== options.length || distinct < 2 || distinct > MAX_OPTIONS) {
    throw new RangeError(`options must be 2 to ${MAX_OPTIONS}, each with its own value`);
  }
  return options.map(({ value, label, description }) => {
    if (
      typeof value !== 'string' ||
      !value ||
      value !== value.trim() ||
      [...value].length > MAX_OPTION_LENGTH
    ) {
      throw new RangeError(
        `an option's value must be a trimmed string of 1 to ${MAX_OPTION_LENGTH} characters`,
      );
    }
    return {
      value,
      label: reference(label, "an option's label"),
      description: optional(description, "an option's description"),
    };
  });
}

function choicesMembers(request: ChoicesRequest, required: boolean) {
  const options = optionMembers(request.options);
  const { minSelections = 0, maxSelections = options.length } = request;
  const fewest = required ? Math.max(minSelections, 1) : minSelections;
  if (!isRange(fewest, maxSelections, options.length)) {
    throw new RangeError('choices need 0 <= minSelections <= maxSelections <= the number of options');
  }
  return { options, min_selections: fewest, max_selections: maxSelections };
}
