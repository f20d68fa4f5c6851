// What an accepted heal did, as lines of the flow and as steps that can run.
import { join, resolve } from 'node:path';
import { writeOutput } from '../../base/files.ts';
import { parseTemplate } from '../../base/template.ts';
import type { WrittenTarget } from '../../protocol/targets.ts';
import type { Step } from '../parse.ts';
import { controlOf, fieldsOf, isTelling, literally, Written } from '../record/meaning/plan.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { withVariables } from '../record/with-variables.ts';
import { inline } from '../../base/inline.ts';
import { toYamlSteps } from '../record/yaml-steps.ts';
import { stepSchema } from '../schema.ts';
import { kindOf, type StepKind } from '../step-kinds.ts';
import { mapTexts, textOfVariable, type Variables, variablesIn } from '../variables.ts';
import type { Ending } from './ending.ts';
import { Refusal, type Trial, whereOf } from './trial.ts';
import { type Dismissal, picksRecord, variablesOfRow } from './ways.ts';

export const healedImages = 'healed-images';

type Line = Record<string, unknown>;

/** `texts` are the steps as a patch has them. */
export type NewSteps = { texts: string[]; steps: Step[]; review?: string };

const valuesOf = (names: Iterable<string>, variables: Variables): Record<string, string> =>
  Object.fromEntries(Array.from(names, (name) => [name, textOfVariable(name, variables) ?? '']));

function withArgs(line: Line, more: object): Line {
  const [[kind, args] = ['', {}]] = Object.entries(line);
  const [short = ''] = kindOf({ kind: kind as StepKind }).short ?? [];
  const given = Object.entries(more).filter(([, value]) => value !== undefined);
  const own = typeof args === 'object' && !Array.isArray(args) ? args : { [short]: args };
  return given.length > 0 ? { ...line, [kind]: { ...own, ...Object.fromEntries(given) } } : line;
}

/** Keeps a window that a variable names, unless the target has moved to one of another kind, such as a dialog. */
function ownWindow({ args }: Step, own: RecordedStep): string | undefined {
  const window = ('window' in args && args.window) || '';
  if (variablesIn({ window }).length === 0) return undefined;
  const found = (fieldsOf(own) as WrittenTarget).window;
  const isAlike = parseTemplate(window).every((piece) => typeof piece !== 'string' || found?.includes(piece));
  return found === undefined || isAlike ? window : undefined;
}

/** What the failed step enters, as it is written, under the keys of the step that takes its place. */
function enteredBy(step: Step, { kind }: RecordedStep): object {
  switch (step.kind) {
    case 'fill':
      return { value: step.args.value, reads: step.args.reads };
    case 'type':
      return { [kind === 'fill' ? 'value' : 'text']: step.args.text };
    case 'key':
      return { keys: step.args.keys, holdMs: step.args.holdMs };
    case 'check':
      return { checked: step.args.checked };
    case 'select':
      return kind === 'select' ? { option: step.args.option } : {};
    default:
      return {};
  }
}

/** The recorder names a row only by a variable. */
function inFixedRow(recorded: RecordedStep, trial: Trial): RecordedStep {
  const keyed = controlOf(recorded)?.inRow?.byKey.find(({ key }) => key === whereOf(trial.step).row);
  if (!keyed || !picksRecord(recorded, trial)) return recorded;
  const { button, count, hold, option, value } = fieldsOf(recorded);
  const row = new Written(literally(keyed.key));
  return { ...recorded, args: { ...keyed.target, row, button, count, hold, option, value }, fragile: undefined };
}

const hasRow = (args: unknown): boolean => typeof args === 'object' && args !== null && 'row' in args;

/** Without its variable, every later row would get the record that this one got. */
function assertNamed(lines: Line[], { own }: Ending, trial: Trial): void {
  const aims = lines.map((line) =>
    mapTexts(line, (text, [kind, key]) =>
      /^(value|reads|checked|keys)$/.test(String(key)) || (kind === 'type' && key !== 'in') ? '' : text,
    ),
  );
  const where = whereOf(trial.step);
  const isRecord = picksRecord(own, trial);
  const lost =
    variablesIn({ ...where, window: undefined }).find((name) => !variablesIn(aims).includes(name)) ??
    variablesIn({ row: isRecord && where.row }).find((name) => !variablesIn(aims.at(-1)).includes(name));
  if (isRecord && where.row !== undefined && !Object.values(lines.at(-1) ?? {}).some(hasRow))
    throw new Refusal("chose something that the row's values do not name");
  if (lost !== undefined) throw new Refusal(`chose something that is not named by \${${lost}}`);
}

async function toNewSteps(lines: Line[], images: Map<string, Buffer>, { place }: Step, out: string): Promise<NewSteps> {
  for (const [path, png] of images) await writeOutput(join(out, path), png);
  const placed = (line: unknown): Step[] =>
    stepSchema.parse(line).map(({ bodies, ...each }) => ({
      ...each,
      place,
      // oxlint-disable-next-line unicorn/no-thenable -- It is no function, so nothing awaits it.
      bodies: bodies && { then: (bodies.then ?? []).flat().map((inner) => ({ ...inner, bodies: undefined, place })) },
    }));
  const textOf = (line: Line): string => {
    const [[kind, args] = [], other] = Object.entries(line);
    return other ? inline(line) : `${kind}: ${inline(args)}`;
  };
  const located = mapTexts(lines, (text) => (images.has(text) ? resolve(out, text) : text));
  return { texts: lines.map(textOf), steps: located.flatMap(placed) };
}

export async function replacementFor(ending: Ending, trial: Trial, out: string): Promise<NewSteps> {
  const { step, context } = trial;
  const recorded = [...ending.ways, ending.own].map((each) => inFixedRow(each, trial));
  // Another variable that happens to have the same value means nothing here, unless it picks the row.
  const used = variablesIn(whereOf(step));
  const picking = recorded
    .filter((each) => picksRecord(each, trial) || fieldsOf(each).nth !== undefined)
    .flatMap((each) => variablesOfRow(each, trial));
  const namesRecord =
    variablesIn({ ...whereOf(step), window: undefined }).length > 0 || whereOf(step).row !== undefined;
  const vars = valuesOf(namesRecord ? used : [...used, ...picking], context.variables);
  const { lines: plain, images } = toYamlSteps(recorded, { vars, imageFolder: healedImages });
  const own = withArgs(plain.at(-1) ?? {}, { ...enteredBy(step, ending.own), window: ownWindow(step, ending.own) });
  // Any of the new steps may be the one that stores the row, so the first gets the mark.
  const lines = plain
    .with(-1, { ...own, ...(step.doubt && { doubt: step.doubt }) })
    .map((line, at) => withArgs(line, { commits: (at === 0 && step.args.commits) || undefined }));
  assertNamed(lines, ending, trial);
  const goesByPlace = (line: Line | undefined): boolean =>
    Object.values(line ?? {}).some(
      (args) => typeof args === 'object' && args && ('nth' in args || 'at' in args || !('row' in args)),
    );
  const review = recorded.find(({ fragile }, at) => fragile && goesByPlace(lines[at]))?.fragile;
  return { ...(await toNewSteps(lines, images, step, out)), review };
}

/** An `if` that knows the dialog by whole lines, since an error may have the same title and begin alike. */
export async function branchFor(
  { title, said: [words, more], steps }: Dismissal,
  trial: Pick<Trial, 'step' | 'context'>,
  out: string,
): Promise<NewSteps> {
  const { variables } = trial.context;
  const telling = Object.entries(valuesOf(variables.keys(), variables)).filter(([, value]) => isTelling(value));
  const written = (text: string): string => withVariables(text, Object.fromEntries(telling));
  const { lines, images } = toYamlSteps(steps, { vars: {}, imageFolder: healedImages });
  const dialog = { role: 'dialog', ...(title && { name: written(title) }) };
  const within = { ...dialog, ...(more && { text: written(more) }) };
  const check = words ? { text: written(words), exact: true, within } : dialog;
  const review = words ? steps.find(({ fragile }) => fragile)?.fragile : 'it knows the dialog only by its title';
  // oxlint-disable-next-line unicorn/no-thenable -- It is no function, so nothing awaits it.
  return { ...(await toNewSteps([{ if: check, then: lines }], images, trial.step, out)), review };
}
