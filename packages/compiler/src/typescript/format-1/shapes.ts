import type { Form, Note, Place, TypeNode } from '../../report.js';
import type { Scalar } from '../constants.js';
import { shorten } from '../project.js';

/** A type as it is written. Its parts are read on demand, so it may contain itself. */
export type Shape =
  | Exclude<TypeNode, { kind: 'alias' | 'object' | 'array' | 'map' | 'tuple' | 'union' }>
  | { kind: 'alias'; type: Lazy; notes: Note[]; at?: Place }
  | { kind: 'object'; fields: Member[]; at?: Place }
  | { kind: 'array'; items: Lazy; at?: Place };

export type Lazy = () => Shape;

export interface Member {
  name: string;
  type: Shape;
  optional: boolean;
  at?: Place;
}

export function lazy(read: Lazy): Lazy {
  let shape: Shape | undefined;
  return () => {
    if (!shape) {
      // Set first, so that a type that is made from itself finds this and does not recurse for ever.
      shape = endless();
      shape = read();
    }
    return shape;
  };
}

/** The shared rules refuse an alias of itself as recursive. */
export function endless(at?: Place): Shape {
  const shape: Shape = { kind: 'alias', type: () => shape, notes: [], at };
  return shape;
}

export function unsupported(form: Form, detail: string, at?: Place): Shape {
  return { kind: 'unsupported', form, detail: shorten(detail), at };
}

/** What is under the aliases. It is still an alias only if they never end. */
export function underlying(shape: Shape): Shape {
  const seen = new Set<Shape>();
  while (shape.kind === 'alias' && !seen.has(shape)) {
    seen.add(shape);
    shape = shape.type();
  }
  return shape;
}

export function isRefused(shape: Shape): boolean {
  return ['unsupported', 'alias'].includes(underlying(shape).kind);
}

export function fieldsOf(shape: Shape | undefined): Member[] | undefined {
  const type = shape && underlying(shape);
  return type?.kind === 'object' ? type.fields : undefined;
}

export function valuesOf(shape: Shape | undefined): Scalar[] | undefined {
  const type = shape && underlying(shape);
  return type?.kind === 'choice' ? type.values : undefined;
}

/** One choice of all their values, in the order written. */
export function unite(shapes: Shape[]): Shape | undefined {
  if (shapes.length === 1) return shapes[0];
  const lists = shapes.map(valuesOf);
  return lists.every((values) => values !== undefined) ? choice([...new Set(lists.flat())]) : undefined;
}

export function choice(values: Scalar[]): Shape | undefined {
  return values.length > 0 ? { kind: 'choice', values } : undefined;
}
