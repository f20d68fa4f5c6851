// JSONata is lenient: a misspelt field is nothing, and "3" = 3 is false. A flow would take the wrong branch on either,
// so this watches an evaluation, and stops it for such a slip.
import { didYouMean } from '../../base/suggest.ts';
import { quote, shorten } from '../../base/text.ts';
import { badExpression, type Node, nodesOf } from './syntax.ts';

const comparisons = new Set(['=', '!=', '<', '<=', '>', '>=', 'in']);
/** Sums of cents are off by less than this share. */
const roundingError = 1e-11;

export const showValue = (value: unknown): string => shorten(JSON.stringify(value) ?? 'nothing', 100);

const kinds: Record<string, string> = { string: 'text', number: 'a number', boolean: 'true or false' };
const kindOf = (value: unknown): string | undefined => (Array.isArray(value) ? 'a list' : kinds[typeof value]);

/** A number, an amount or a date whose letters are in another order than its value. */
const isFigure = (value: unknown): boolean =>
  typeof value === 'string' && /\d/.test(value) && !/\p{L}|^\d{4}-\d\d|^\d\d:\d\d/u.test(value);
const byLetters = 'compares text letter by letter. Use $number(), or $toMillis() for a date';

function slipIn(operator: string, left: unknown, right: unknown): string | undefined {
  const [leftKind, rightKind] = [kindOf(left), kindOf(right)];
  if (operator === '!=' && (left === undefined || right === undefined))
    return 'is false, as one side is nothing. Use ?? on that side';
  if (!leftKind || !rightKind) return undefined;
  if (leftKind !== rightKind && [leftKind, rightKind].includes('a list'))
    return 'compares a list with one value. Use the operator "in"';
  if (leftKind !== rightKind)
    return `compares ${leftKind} with ${rightKind}. What is read is text: use $number(), or put the other side in quotes`;
  const [a, b] = [Number(left), Number(right)];
  if (typeof left === 'number' && a !== b && !(Number.isInteger(a) && Number.isInteger(b)))
    return Math.abs(a - b) < Math.max(Math.abs(a), Math.abs(b), 1) * roundingError
      ? 'is decided by a rounding error. Use $round(…, 2) on both sides'
      : undefined;
  return /[<>]/.test(operator) && isFigure(left) && isFigure(right) ? byLetters : undefined;
}

const asTruth = (value: unknown): string | undefined =>
  typeof value === 'string' && /^\s*(true|false|yes|no|[01])\s*$/i.test(value)
    ? 'is text, and any text counts as true. Compare it, as in urgent = "TRUE"'
    : undefined;
const asOrder = (value: unknown): string | undefined => ([value].flat().some(isFigure) ? byLetters : undefined);
const asIndex = (value: unknown): string | undefined =>
  isFigure(value) ? 'is text, so it picks no item, and keeps them all. Use $number()' : asTruth(value);

type Use = [part: Node | undefined, slipIn: (value: unknown) => string | undefined];

/** The parts of a node in which JSONata takes a text for something else. */
function usesIn(node: Node): Use[] {
  const [first, second] = node.arguments ?? [];
  const called = String(node.procedure?.value);
  if (['not', 'boolean'].includes(called)) return [[first, asTruth]];
  if (called === 'sort' && !second) return [[first, asOrder]];
  if (node.type === 'binary' && /^(and|or)$/.test(String(node.value)))
    return [node.lhs as Node, node.rhs].map((side) => [side, asTruth]);
  return [
    [node.condition, asTruth],
    [node.expr, asIndex],
    ...(node.terms ?? []).map(({ expression }): Use => [expression, asOrder]),
  ];
}

const fieldsOf = (input: unknown): string[] =>
  [input].flat().flatMap((each) => (typeof each === 'object' && each ? Object.keys(each) : []));

export class SlipWatch {
  /** The last comparison, with the values of its sides. */
  compared: (() => string) | undefined;
  readonly #results = new Map<unknown, unknown>();
  /** Names that some record had, or that may be missing. */
  readonly #found: Set<Node>;
  readonly #uses: Map<Use[0], Use[1]>;
  readonly #missed = new Map<Node, unknown>();

  constructor(root: Node) {
    this.#uses = new Map(nodesOf(root).flatMap(({ node }) => usesIn(node)));
    const asked = nodesOf(root).filter(({ node }) => node.procedure?.value === 'exists');
    this.#found = new Set(asked.flatMap(({ node }) => node.arguments?.[0]?.steps ?? []));
  }

  /** Told of each node, once it is evaluated. */
  note(node: Node, input: unknown, result: unknown): void {
    const value: unknown = Array.isArray(result) && 'sequence' in result && result.length < 2 ? result[0] : result;
    this.#results.set(node, value);
    const misuse = this.#uses.get(node)?.(value);
    if (misuse) throw badExpression(`${showValue(value)} ${misuse}.`);
    if (node.procedure?.value === 'number' && Math.abs(Number(value)) > Number.MAX_SAFE_INTEGER)
      throw badExpression('$number() would lose some of these digits. Keep such a number as text.');
    if (node.type === 'name' && !this.#found.has(node)) {
      if (fieldsOf(input).includes(String(node.value))) this.#found.add(node);
      else if (input !== undefined) this.#missed.set(node, input);
    }
    const operator = String(node.value);
    if (node.type !== 'binary' || !comparisons.has(operator)) return;
    const [left, right] = [this.#results.get(node.lhs), this.#results.get(node.rhs)];
    const text = (): string => `${showValue(left)} ${operator} ${showValue(right)}`;
    const slip = slipIn(operator, left, operator === 'in' && Array.isArray(right) ? right[0] : right);
    if (slip) throw badExpression(`${text()} ${slip}.`);
    this.compared = text;
  }

  /** Call it at the end. A field that only some records lack is no slip. */
  finish(variables: object, allNames: string[]): void {
    for (const [node, input] of this.#missed) {
      if (this.#found.has(node)) continue;
      const [name, otherwise] = [String(node.value), 'If it may be missing, use $exists() or ??.'];
      if (input === variables) throw badExpression(`${name} has no value, as no step has set it yet. ${otherwise}`);
      const guess = allNames.includes(name) ? ` Write the variable as $$.${name}.` : '';
      throw badExpression(
        `${showValue(input)} has no ${quote(name)}.${guess || didYouMean(name, fieldsOf(input))} ${otherwise}`,
      );
    }
  }
}
