// The thread that evaluates expressions. Only from outside can a regular expression that never ends be stopped.
import { parentPort } from 'node:worker_threads';
import compile from 'jsonata';
import { reformatters } from './reformat.ts';
import { SlipWatch } from './slips.ts';
import { badExpression, expressionLimits, type Node, reasonOf } from './syntax.ts';

/** `variables` are those that it uses. */
export type Question = { source: string; variables: Record<string, unknown>; allNames: string[] };
/** `json` is missing if the expression gives nothing. */
export type Answer = { json?: string; compared?: string } | { fault: string };

const { depth, items } = expressionLimits;
const maxCharacters = 50_000_000;
const limitFaults: Record<string, string> = {
  D1011: `The expression goes more than ${depth} deep. Flatten it, or end its recursion.`,
  D2015: `The expression makes a list of more than ${items} items. Filter first.`,
};

/** A fraction keeps 15 digits, as in a spreadsheet, so that 0.1 + 0.2 is typed as 0.3. */
function asData(_key: string, value: unknown): unknown {
  const isFunction =
    typeof value === 'function' ||
    (typeof value === 'object' && value && ('_jsonata_lambda' in value || '_jsonata_function' in value));
  if (isFunction) throw badExpression('The expression gives a function, and no value. Call that function.');
  if (typeof value !== 'number' || Number.isInteger(value)) return value;
  if (!Number.isFinite(value)) throw badExpression(`The expression gives ${value}, as a division by zero does.`);
  return Number(value.toPrecision(15));
}

/** In place of JSONata's own: a sum has no more decimals than its amounts, however many there are. */
function sum(amounts: number[] | undefined): number | undefined {
  if (!amounts) return undefined;
  const total = amounts.reduce((all, amount) => all + amount, 0);
  const decimals = [0, 1, 2, 3, 4, 5, 6].find((count) => amounts.every((each) => Number(each.toFixed(count)) === each));
  return decimals === undefined ? total : Number(total.toFixed(decimals));
}

async function answer({ source, variables, allNames }: Question): Promise<Answer> {
  const expression = compile(source, { stack: depth, sequence: items });
  expression.registerFunction('sum', sum, '<a<n>:n>');
  for (const [name, reformat] of Object.entries(reformatters)) expression.registerFunction(name, reformat, '<sss:s>');
  const watch = new SlipWatch(expression.ast());
  expression.assign(
    Symbol.for('jsonata.__evaluate_exit') as never,
    (node: Node, input: unknown, _frame: unknown, result: unknown) => watch.note(node, input, result),
  );
  // A misspelt name is the likely cause of whatever else went wrong.
  const value: unknown = await expression.evaluate(variables).finally(() => watch.finish(variables, allNames));
  const json: string | undefined = JSON.stringify(value, asData);
  if (json?.length > maxCharacters) throw badExpression('The expression gives more than 50 MB. Filter first.');
  return { json, compared: watch.compared?.() };
}

parentPort?.on('message', (question: Question) => {
  void answer(question)
    .catch((error: { code?: string }) => ({ fault: limitFaults[error.code ?? ''] ?? reasonOf(error) }))
    .then((reply) => parentPort?.postMessage(reply));
});
parentPort?.postMessage('ready');
