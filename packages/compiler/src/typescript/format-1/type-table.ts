import { LIMITS } from '@tokenward/contracts';
import type { TypeNode } from '../../report.js';
import type { Shape } from './shapes.js';

/** Generic types can double at every level. No contract has room for this many, aliases included. */
const MAX_TYPES = LIMITS.contractBytes / 4;

export interface TypeTable {
  indexOf(shape: Shape): number;
  /** Every type added, and every type that those contain. */
  nodes(): TypeNode[];
}

export function typeTable(): TypeTable {
  const queue: { shape: Shape; isDescribed: boolean }[] = [];
  const plain = new Map<Shape, number>();
  const described = new Map<Shape, number>();

  function indexOf(shape: Shape, isDescribed = false): number {
    const indexes = isDescribed && shape.kind === 'alias' ? described : plain;
    const index = indexes.get(shape) ?? queue.push({ shape, isDescribed }) - 1;
    indexes.set(shape, index);
    return index;
  }

  function nodeOf(shape: Shape, isDescribed: boolean): TypeNode {
    if (queue.length > MAX_TYPES) return { kind: 'unsupported', form: 'vast', detail: '' };
    switch (shape.kind) {
      case 'alias': {
        // The description nearest the use wins, as it does in an editor.
        const bounds = shape.notes.filter((note) => typeof note !== 'string');
        const type = indexOf(shape.type(), isDescribed || bounds.length < shape.notes.length);
        return { ...shape, type, notes: isDescribed ? bounds : shape.notes };
      }
      case 'array':
        return { ...shape, items: indexOf(shape.items()) };
      case 'object':
        return { ...shape, fields: shape.fields.map((field) => ({ ...field, type: indexOf(field.type) })) };
      default:
        return shape;
    }
  }

  return { indexOf, nodes: () => Array.from(queue, ({ shape, isDescribed }) => nodeOf(shape, isDescribed)) };
}
