const KiB = 1024;
const MiB = 1024 * KiB;

/** The limits of the Assistant format and of one attempt. */
export const LIMITS = {
  packageFiles: 1024,
  packageBytes: 16 * MiB,
  contractBytes: 512 * KiB,
  actions: 128,
  messages: 256,
  schemaDepth: 32,
  schemaValues: 4096,
  integrationsPerAction: 4,
  storedInputsPerAction: 8,
  requestKindsPerAction: 8,

  inputBytes: 512 * KiB,
  resultBytes: 512 * KiB,
  fileBytes: 8 * MiB,
  requestsPerOperation: 8,
  fetchesPerAttempt: 16,
  requestBodyBytes: 256 * KiB,
  responseBodyBytes: 4 * MiB,
  fetchTimeoutMs: 30_000,
  /** Time spent in the Action's own code, not waiting for providers. */
  ownTimeMs: 8_000,
  attemptTimeMs: 60_000,
  memoryBytes: 256 * MiB,
} as const;
