// Python's test kit has the same rules. packages/sdk/test/answers.json holds the cases that both must pass.
import type { HumanRequest } from './frames.js';

/** Why a value does not answer a request. The words never quote it, as it may be a secret. */
export function answerProblem(request: HumanRequest<unknown>, value: unknown): string | undefined {
  if (!('label' in request)) return value === true ? undefined : 'The answer must be true.';
  if (request.kind === 'input:choices') {
    const known = (item: unknown): boolean => request.options.some((option) => option.value === item);
    if (!Array.isArray(value) || !value.every(known) || new Set(value).size < value.length)
      return 'Pick distinct values from the options.';
    if (value.length === 0 && !request.required) return undefined;
    const [fewest, most] = [Math.max(request.min_selections, 1), request.max_selections];
    return value.length >= fewest && value.length <= most
      ? undefined
      : `Pick from ${fewest} to ${most} options.`;
  }

  if (typeof value !== 'string' || !value.isWellFormed()) return 'The answer must be text.';
  if (value === '')
    return request.required || request.kind === 'input:password' ? 'An answer is required.' : undefined;
  if ('options' in request)
    return request.options.some((option) => option.value === value) ? undefined : 'Pick one of the options.';
  const { length } = [...value];
  if (length < request.min_length || length > request.max_length) {
    return `The answer must have from ${request.min_length} to ${request.max_length} characters.`;
  }
  switch (request.kind) {
    case 'input:password':
      return storedValueProblem(value);
    case 'input:phone':
      return /^\+?[\d ().-]*\d[\d ().-]*$/.test(value)
        ? undefined
        : 'Write a phone number with digits, spaces and + ( ) - only.';
    case 'input:text':
      return /\p{Cc}/u.test(value) ? 'The answer must be one line.' : undefined;
    case 'input:textarea':
      return /(?![\t\r\n])\p{Cc}/u.test(value) ? 'The answer must not hold control characters.' : undefined;
  }
}

/** A Stored Input goes into a header or a query, so it must be safe there. */
export function storedValueProblem(value: string): string | undefined {
  return /^[!-~]([ -~]*[!-~])?$/.test(value)
    ? undefined
    : 'The value must be printable ASCII, with no space at either end.';
}
