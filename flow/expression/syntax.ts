// What can be told of an expression from its text alone.
import type jsonata from 'jsonata';
import { DeskhandError } from '../../base/errors.ts';

export type Node = jsonata.ExprNode & {
  index?: string;
  focus?: string;
  condition?: Node;
  expr?: Node;
  terms?: { expression: Node }[];
};

export const expressionLimits = { characters: 10_000, depth: 500, items: 1_000_000, ms: 5000, megabytes: 512 } as const;

export const ownFunctions = ['date', 'amount'] as const;

/** These parts of a node are evaluated for each of its items, so a name in them is a field and no variable. */
const perItem = new Set(['stages', 'predicate', 'group', 'terms', 'pattern', 'update', 'delete']);

export const badExpression = (message: string): DeskhandError => new DeskhandError('bad_expression', message);

/** JSONata throws plain objects. */
export const reasonOf = (thrown: unknown): string =>
  String(typeof thrown === 'object' && thrown && 'message' in thrown ? thrown.message : thrown).replace(/\.?$/, '.');

const isNode = (part: object): part is Node => 'type' in part;
const isContext = ({ type, value }: Node, name: '' | '$'): boolean => type === 'variable' && value === name;

/** Every node of a syntax tree. At one that is `atRoot`, a bare name means a variable. */
export function* nodesOf(part: unknown, atRoot = true): Generator<{ node: Node; atRoot: boolean }> {
  if (typeof part !== 'object' || part === null) return;
  if (isNode(part)) yield { node: part, atRoot };
  for (const [key, inner] of Object.entries(part)) {
    if (key !== 'steps') yield* nodesOf(inner, atRoot && !perItem.has(key));
    else yield* stepsOf(inner as Node[], atRoot);
  }
}

function* stepsOf(steps: Node[], startsAtRoot: boolean): ReturnType<typeof nodesOf> {
  let atRoot = startsAtRoot;
  for (const [index, step] of steps.entries()) {
    const isRoot: boolean = isContext(step, '$') || (atRoot && isContext(step, ''));
    if (!isRoot || steps[index + 1]?.type !== 'name') yield* nodesOf(step, atRoot);
    // A step that binds its item with @ leaves the context as it was.
    atRoot = isRoot || (atRoot && step.focus !== undefined);
  }
}

async function parse(source: string): Promise<Node> {
  const { default: compile } = await import('jsonata');
  try {
    return compile(source).ast();
  } catch (error) {
    const hint = source.includes('${') ? ' In an expression, write a variable as total, without ${}.' : '';
    throw badExpression(`This is not a valid JSONata expression. ${reasonOf(error)}${hint}`);
  }
}

/** `$name` is nothing, and no error, unless it is one of JSONata's functions or the expression binds it. */
async function assertBound(nodes: Node[]): Promise<void> {
  const { default: compile } = await import('jsonata');
  const bound = nodes.flatMap(({ type, lhs, arguments: given = [], index, focus }) => [
    ...[type === 'lambda' ? given : String(type) === 'bind' ? lhs : []].flat(2).map((each) => each?.value),
    index,
    focus,
  ]);
  for (const name of nodes.flatMap(({ type, value }) => (type === 'variable' ? String(value) : []))) {
    if (name === 'eval') throw badExpression('$eval would make a value an expression. Write the expression out.');
    if (['', '$', ...ownFunctions, ...bound].includes(name) || (await compile(`$${name}`).evaluate({}))) continue;
    throw badExpression(`$${name} is not a JSONata function. Write a variable of the flow as ${name}, without $.`);
  }
}

/** The variables that an expression uses. It rejects one that cannot be right. */
export async function variablesOf(source: string): Promise<string[]> {
  const all = [...nodesOf(await parse(source))];
  await assertBound(all.map(({ node }) => node));
  const takesAll = ({ node, atRoot }: (typeof all)[number]): boolean =>
    isContext(node, '$') || (atRoot && (isContext(node, '') || node.type === 'wildcard' || node.type === 'descendant'));
  if (all.some(takesAll)) throw badExpression('$, $$ and * cannot stand for all variables. Name those that you mean.');
  return [...new Set(all.flatMap(({ node, atRoot }) => (atRoot && node.type === 'name' ? String(node.value) : [])))];
}
