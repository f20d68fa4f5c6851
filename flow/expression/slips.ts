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

function slipIn(operator: string, left: unknown, right: unknown): string | undefined {
  const [leftKind, rightKind] = [kindOf(left), kindOf(right)];
  if (!leftKind || !rightKind) return undefined;
  if (leftKind !== rightKind && [leftKind, rightKind].includes('a list'))
    return 'compares a list with one value. Use in';
  if (leftKind !== rightKind)
    return `compares ${leftKind} with ${rightKind}. What is read is text: use $number(), or put the other side in quotes`;
  const [a, b] = [Number(left), Number(right)];
  if (typeof left === 'number' && a !== b && !(Number.isInteger(a) && Number.isInteger(b)))
    return Math.abs(a - b) < Math.max(Math.abs(a), Math.abs(b), 1) * roundingError
      ? 'is decided by a rounding error. Use $round(…, 2) on both sides'
      : undefined;
  const ordersDigits = /[<>]/.test(operator) && [left, right].every((side) => /^-?[\d,.]+$/.test(String(side)));
  return typeof left === 'string' && ordersDigits
    ? 'would compare numbers letter by letter. Use $number() on both sides'
    : undefined;
}

const fieldsOf = (input: unknown): string[] =>
  [input].flat().flatMap((each) => (typeof each === 'object' && each ? Object.keys(each) : []));

export class SlipWatch {
  /** The last comparison, with the values of its sides. */
  compared: (() => string) | undefined;
  readonly #results = new Map<unknown, unknown>();
  /** Names that some record had, or that may be missing. */
  readonly #found: Set<Node>;
  readonly #missed = new Map<Node, unknown>();

  constructor(root: Node) {
    const asked = nodesOf(root).filter(({ node }) => node.procedure?.value === 'exists');
    this.#found = new Set(asked.flatMap(({ node }) => node.arguments?.[0]?.steps ?? []));
  }

  /** Told of each node, once it is evaluated. */
  note(node: Node, input: unknown, result: unknown): void {
    this.#results.set(node, Array.isArray(result) && 'sequence' in result && result.length < 2 ? result[0] : result);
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
