// What a batch is to do with each row, and the flow that it has before the model has done any.
import { usageError } from '../../base/errors.ts';
import { parseTemplate } from '../../base/template.ts';
import { quoteUpTo, tidy } from '../../base/text.ts';
import { startFolderOf } from '../../protocol/start-folder.ts';
import { type Checks, loadChecks } from '../expect-file.ts';
import { namePattern } from '../fields.ts';
import { loadFlow } from '../load.ts';
import { type Flow, parseFlow, type Step } from '../parse.ts';
import { namesFile } from '../rules.ts';
import type { RowVariables } from '../scope.ts';
import { asCommand } from '../report/words.ts';
import { InvalidFlow, problemAt } from '../source.ts';
import { stepsIn } from '../tree.ts';
import { mapTexts } from '../variables.ts';

export type BatchRequest = {
  text: string;
  /** The paths of the checks, and of the flow that is saved. */
  expect: string;
  file: string;
  /** The variables that are the same for every row. */
  given: Record<string, string>;
  /** The names of those that the desktop has. */
  secrets: string[];
  open: string[][];
};

export type BatchTask = BatchRequest & {
  checks: Checks;
  /** The columns that the text names. */
  columns: string[];
  /** The variables that the checks use. */
  checked: string[];
  /** Those of the text and the checks. */
  variables: RowVariables;
};

/** A flow, and the variables that it takes from each row. */
export type RowFlow = { flow: Flow; variables: RowVariables };

export async function loadBatchTask(request: BatchRequest): Promise<BatchTask> {
  const { expect, given, secrets } = request;
  const text = request.text.replaceAll(/\$\{([^{}]*)\}/g, (mark, name: string) =>
    namePattern.test(name.trim().normalize('NFC')) ? `\${${name.trim().normalize('NFC')}}` : mark,
  );
  const named = parseTemplate(text, (name) => namePattern.test(name) && !secrets.includes(name)).flatMap((piece) =>
    typeof piece === 'string' ? [] : piece.name,
  );
  const columns = [...new Set(named)].filter((name) => !Object.hasOwn(given, name));
  if (columns.length === 0)
    throw usageError(
      "The task names no column, so every row would be the same. Write ${COLUMN} where a row's value belongs, and put the task in 'single quotes'.",
    );
  const ofChecks: RowVariables = new Map();
  const checks = await loadChecks(expect, given, ofChecks);
  const checked = [...ofChecks].flatMap(([name, { isUsed }]) => (isUsed ? name : []));
  const used = [...named, ...checked];
  const variables = new Map(used.map((name) => [name, { required: !Object.hasOwn(given, name), isUsed: true }]));
  return { ...request, text, checks, columns, checked, variables };
}

/** The flow has the whole task as its name, so that it is not taken for another task's. */
export const nameOf = ({ text }: BatchTask): string => tidy(text);

/** It opens the apps, and its steps are the checks. */
export function firstFlow({ file, open, checks, secrets, variables }: BatchTask): RowFlow {
  const before = open.map((command) => ({ open: { command, cwd: startFolderOf(command) } }));
  const literal = mapTexts(before, (text) => text.replaceAll('${', () => '$${'));
  const flow = parseFlow(JSON.stringify({ before: literal, steps: [] }), file);
  return { flow: { ...flow, secrets, steps: checks.flow.steps }, variables };
}

export const checksIn = ({ steps }: Flow, { checks }: BatchTask): Step[] => steps.slice(-checks.flow.steps.length);

/** A path leads from the file that holds it, so it differs between the two. */
const withoutPaths = ({ kind, args }: Step): string =>
  JSON.stringify([kind, mapTexts(args, (text, path) => (namesFile(String(path.at(-1)), text) ? '' : text))]);

/** A flow that differs from its command would silently do something other than what that says. */
function differenceOf(flow: Flow, task: BatchTask): [key: string, message: string] | undefined {
  if (tidy(flow.name) !== nameOf(task))
    return [
      'name',
      `This flow is for another task, ${quoteUpTo(200, flow.name)}. Give --save-flow another name, or if the flow does this task, put the task's words in its name.`,
    ];
  if (checksIn(flow, task).map(withoutPaths).join() !== task.checks.flow.steps.map(withoutPaths).join())
    return ['steps', `These steps do not end with the checks of ${task.expect}. Put the same checks in both files.`];
  const commandsIn = (steps: Step[]): string[] =>
    stepsIn(steps).flatMap((step) => (step.kind === 'open' ? asCommand(step.args.command) : []));
  const opened = commandsIn([...flow.before, ...flow.steps]);
  const other = commandsIn(firstFlow(task).flow.before).find((command) => !opened.includes(command));
  return other === undefined
    ? undefined
    : [
        'before',
        `This flow opens its own apps, and not ${other}. Remove --open, or give it the command that the flow opens.`,
      ];
}

export async function loadSavedFlow(task: BatchTask): Promise<RowFlow> {
  const { file, given, secrets } = task;
  const variables: RowVariables = new Map();
  const flow = await loadFlow(file, { given: Object.keys(given), knownSecrets: secrets, rowVariables: variables });
  const [key, message] = differenceOf(flow, task) ?? [];
  if (key && message) throw new InvalidFlow([problemAt(flow.source.placeOf([key]), message)]);
  return { flow, variables: new Map([...task.variables, ...variables]) };
}

/** The task's columns that could be stored wrongly with no check failing. */
export const uncheckedColumns = ({ columns, checked }: BatchTask): string[] =>
  columns.filter((name) => !checked.includes(name));
