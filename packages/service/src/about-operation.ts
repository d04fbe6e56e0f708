/** Carries an operation's id up to whoever logs the error. The log shows the id and the error inside. */
export class AboutOperation extends Error {
  constructor(
    readonly operationId: string,
    override readonly cause: unknown,
  ) {
    super(`Operation ${operationId} met an error.`);
  }
}

/** For `.catch`. */
export const aboutOperation =
  (id: string) =>
  (error: unknown): never => {
    throw new AboutOperation(id, error);
  };
