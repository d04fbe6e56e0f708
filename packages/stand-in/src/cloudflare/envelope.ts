import { json, type StandInReply } from '../exchange.js';

const FAILURES = {
  deadTokenOnZones: [403, 9109, 'Invalid access token'],
  deadTokenOnRecords: [401, 10000, 'Authentication error'],
  missingScope: [403, 10000, 'Authentication error'],
  noRoute: [404, 7003, 'Could not route to this path, perhaps your object identifier is invalid?'],
  badMethod: [405, 10405, 'Method not allowed'],
  badQuery: [400, 1001, 'Invalid query'],
  badRecord: [400, 1004, 'DNS Validation Error'],
  missingRecord: [404, 81044, 'Record does not exist.'],
  cnameConflict: [400, 81053, 'An A, AAAA, or CNAME record with that host already exists.'],
  duplicateRecord: [400, 81058, 'An identical record already exists.'],
} as const;

export class ApiError extends Error {
  readonly reply: StandInReply;

  constructor(failure: keyof typeof FAILURES, detail?: string) {
    const [status, code, summary] = FAILURES[failure];
    const message = detail ? `${summary}: ${detail}` : summary;
    super(message);
    this.reply = json(status, { success: false, errors: [{ code, message }], messages: [], result: null });
  }
}

export function success(result: unknown, result_info?: object): StandInReply {
  return json(200, { success: true, errors: [], messages: [], result, result_info });
}
