// Opens `$ref`, `allOf`, `anyOf` and `oneOf`. Whatever cannot be opened is dropped, which only ever allows more.
import { isTable } from '@tokenward/schemas';
import { ImportError } from '../error.js';
import { listOf, type Table } from '../loose.js';

/** One way to fit a schema: every table in it holds. The outermost comes first. */
export type Form = readonly Table[];

const ANYTHING: Form[] = [[]];
const MOST_FORMS = 256;
const MOST_TABLES = 64;
const MOST_HOPS = 64;
const MOST_STEPS = 8_000_000;
const SHAPING = ['type', 'properties', 'additionalProperties', 'items', 'enum', 'const'];

const givesShape = (table: Table): boolean => SHAPING.some((keyword) => keyword in table);

export class Forms {
  readonly #known = new Map<Table, Form[]>();
  /** The last word of the `$ref` that led to a table. */
  readonly names = new Map<Table, string>();
  #steps = 0;

  constructor(
    private readonly resolve: (ref: string) => unknown,
    private readonly bareRefs: boolean,
  ) {}

  /** Bounds the work on one document, however its schemas multiply each other. */
  charge(steps: number): void {
    this.#steps += steps;
    if (this.#steps > MOST_STEPS)
      throw new ImportError('The schemas refer to each other so often that they cannot be read in time.');
  }

  /** The forms of a value that fits all of the schemas. */
  of(schemas: readonly unknown[], hops = 0): Form[] {
    return this.#combine(schemas.map((schema) => this.#open(schema, hops)));
  }

  #open(schema: unknown, hops: number): Form[] {
    this.charge(1);
    if (!isTable(schema) || hops > MOST_HOPS) return ANYTHING;
    const known = this.#known.get(schema);
    if (known) return known;
    // A schema that includes itself adds nothing the second time.
    this.#known.set(schema, ANYTHING);
    const forms = this.#combine(this.#parts(schema, hops + 1));
    this.#known.set(schema, forms);
    return forms;
  }

  #parts(schema: Table, hops: number): Form[][] {
    const { $ref, description, nullable, readOnly } = schema;
    const target = typeof $ref === 'string' ? this.resolve($ref) : undefined;
    if (isTable(target)) this.names.set(target, String($ref).replace(/.*\//s, ''));
    if (typeof $ref === 'string' && this.bareRefs)
      return [[[{ description, nullable, readOnly }]], this.#open(target, hops)];

    const unions = [schema.anyOf, schema.oneOf].map((options) => this.#union(listOf(options), hops));
    return [[[schema]], this.of([target, ...listOf(schema.allOf)], hops), ...unions];
  }

  #union(options: unknown[], hops: number): Form[] {
    const forms: Form[] = [];
    for (const option of options) if (forms.push(...this.#open(option, hops)) > MOST_FORMS) return ANYTHING;
    // Options that only say which members are required would repeat the whole object for little gain.
    return forms.some((form) => form.some(givesShape)) ? forms : ANYTHING;
  }

  #combine(parts: Form[][]): Form[] {
    return parts.reduce((forms, part) => {
      if (forms === ANYTHING) return part;
      if (part === ANYTHING || forms.length * part.length > MOST_FORMS) return forms;
      return forms.flatMap((form) =>
        part.map((other) => {
          this.charge(1 + form.length + other.length);
          return [...new Set([...form, ...other])].slice(0, MOST_TABLES);
        }),
      );
    }, ANYTHING);
  }
}
