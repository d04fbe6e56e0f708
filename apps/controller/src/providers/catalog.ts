/** The provider catalog in Nest's container. */
export const CATALOG = Symbol('catalog');
