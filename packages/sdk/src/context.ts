import type { File } from './file.js';
import type { FetchOptions, Method, Response } from './http.js';
import type {
  ChoiceRequest,
  ChoicesRequest,
  InputRequest,
  RequestCopy,
  StoredInputRequest,
  TextRequest,
} from './requests.js';

/**
 * An Action's only way out: provider calls and requests to a person.
 *
 * A request with no answer yet ends the attempt on the spot. Nothing is thrown, so no `catch` can swallow it and no
 * `finally` runs. Once the person has answered, the Action runs again from the start and must ask the same things in
 * the same order. Each kind must be in `humanRequests`. There are at most 8 requests, and in format 1 they all
 * come before the first `fetch`.
 */
export interface Context {
  /** The same in every attempt of one operation. */
  readonly operationId: string;

  /**
   * Asks Team to make an HTTPS call, to which it adds the credentials. A write is held until it has been approved, and
   * the Action then runs again. Up to 8 reads go at a time; in format 1, one call at a time.
   *
   * @throws `FetchError` if there was no response. Any status, 500 included, is a response.
   */
  fetch(method: Method, url: string | { readonly href: string }, options?: FetchOptions): Promise<Response>;

  /** Adds a line to the plan that a person reads, marked as the Action's own words. */
  describePlan(text: string): void;

  /** A file for the result to hold, of at most 8 MiB. The agent gets its id, and can download it. */
  createFile(name: string, content: string | Uint8Array): File;

  /** Resolves once a person has approved. */
  requestApproval(request: RequestCopy): Promise<void>;

  /** Resolves once a person has approved and has proved who they are. */
  requestAuth(authentication: 'password' | 'totp' | 'passkey', request: RequestCopy): Promise<void>;

  /** What a person typed. */
  requestInput(request: TextRequest): Promise<string>;
  /** The value that a person picked. */
  requestInput<Value extends string>(request: ChoiceRequest<Value> & { required?: true }): Promise<Value>;
  /** The value that a person picked, or the empty string. */
  requestInput<Value extends string>(request: ChoiceRequest<Value>): Promise<Value | ''>;
  /** The values that a person picked. */
  requestInput<Value extends string>(request: ChoicesRequest<Value>): Promise<Value[]>;
  /** Resolves once Team holds the Stored Input. The Action never sees its value. */
  requestInput(request: StoredInputRequest): Promise<undefined>;
  /** A person's answer, of the type that goes with the request's kind. */
  requestInput(request: InputRequest): Promise<string | string[] | undefined>;

  /** Resolves once Team holds all of these Stored Inputs. */
  requestStoredInputs(...requests: StoredInputRequest[]): Promise<void>;

  /** Ends the attempt, reporting that the provider refused the value of a Stored Input that it has requested. */
  rejectStoredInput(id: string): never;

  /** Keeps a value out of this attempt's failure message: at most 64 values, of 1 to 16,384 characters. */
  registerSecret(value: string): void;
}
