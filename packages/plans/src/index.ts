export { type Card, cardOf } from './card.js';
export { type Description, describeWrite } from './describe.js';
export { type Decision, decide, factorFor, type LiveRule, ruleProblem, type RuleTerms } from './rules.js';
