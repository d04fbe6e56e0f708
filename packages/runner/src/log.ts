import { type AttemptLog, Secret } from '@tokenward/contracts';
import { containsSecret } from '@tokenward/egress';

const KiB = 1024;
/**
 * More is searched than is kept. So a credential that begins in what is kept is searched whole, wherever the sandbox or
 * we cut the text.
 */
const KEPT = { printed: 48 * KiB, stack: 8 * KiB };
const SEARCHED_BEYOND = 16 * KiB;
/** A library that shortens a long value, or a line that breaks it, leaves only a piece of a credential. */
const PIECE_LENGTH = 16;
const CUT = '\n[The rest was dropped.]\n';

type Part = keyof typeof KEPT;

/** Gathers what an attempt prints, and its failure's stack, to be stored with its operation. */
export class LogKeeper {
  readonly #texts: Record<Part, string> = { printed: '', stack: '' };

  add(part: Part, text: string): void {
    this.#texts[part] += text.slice(0, KEPT[part] + SEARCHED_BEYOND - this.#texts[part].length);
  }

  /** Asks for the credentials only if there is something to search. */
  async finish(credentials: () => Promise<Secret[]>, planning: boolean): Promise<AttemptLog | undefined> {
    const { printed, stack } = this.#texts;
    if (!printed && !stack) return undefined;
    if (containsSecret(`${printed}\n${stack}`, (await credentials()).flatMap(withPieces)))
      return { withheld: true };
    return { printed: this.#kept('printed'), stack: this.#kept('stack'), planning: planning || undefined };
  }

  #kept(part: Part): string | undefined {
    const text = this.#texts[part];
    return (text.length > KEPT[part] ? text.slice(0, KEPT[part]) + CUT : text).toWellFormed() || undefined;
  }
}

function withPieces(secret: Secret): Secret[] {
  const value = secret.reveal();
  const pieces = Array.from({ length: Math.floor(value.length / PIECE_LENGTH) }, (_, index) =>
    value.slice(index * PIECE_LENGTH, (index + 1) * PIECE_LENGTH),
  );
  return [secret, ...[...pieces, value.slice(-PIECE_LENGTH)].map((piece) => new Secret(piece))];
}
