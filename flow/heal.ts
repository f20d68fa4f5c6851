// With --heal: a model does the one step whose target has gone, and what it did becomes steps that need no model.
import { join, resolve } from 'node:path';
import { codeOf, DeskhandError, messageOf } from '../base/errors.ts';
import { writeOutput } from '../base/files.ts';
import { parseTemplate } from '../base/template.ts';
import { type ControlFacts, isOneLineField } from '../protocol/context.ts';
import { whole, type WrittenTarget } from '../protocol/targets.ts';
import type { Notes, StepContext } from './context.ts';
import type { Step } from './parse.ts';
import { performStep } from './perform.ts';
import { stepsOfRun } from './record/from-run.ts';
import type { RecordedStep } from './record/recorded-step.ts';
import { inline } from './record/write.ts';
import { toYamlSteps } from './record/yaml-steps.ts';
import type { Healing } from './results.ts';
import { stepSchema } from './schema.ts';
import { kindOf, type StepKind } from './step-kinds.ts';
import { delegate } from './values.ts';
import { mapTexts, substitute, textOfVariable, variablesIn } from './variables.ts';

const healLimits = { maxTurns: 8, timeoutMs: 180_000 } as const;
export const healedImages = 'healed-images';

function mayHeal({ kind, args }: Step, error: unknown): boolean {
  return codeOf(error) === 'not_found' && kindOf({ kind }).heals && !('optional' in args && args.optional);
}

/** The model never gets the value of a `fill`: it finds the field, and the value is typed and read back as ever. */
function withoutValue({ args }: Step): Record<string, unknown> {
  return Object.fromEntries(
    Object.entries(args).filter(
      ([key, value]) => value !== undefined && !['value', 'timeoutMs', 'commits'].includes(key),
    ),
  );
}

function taskFor(step: Step, error: unknown, { variables, secrets }: StepContext): string {
  const args = mapTexts(withoutValue(step), (text) => substitute(text, variables, secrets));
  return [
    'A script is working in an app, and one of its steps cannot find its target. It may have been renamed or moved.',
    `The step: ${step.kind}: ${inline(args)}`,
    `What happened: ${messageOf(error)}`,
    step.kind === 'fill'
      ? 'Click the field that the step means, also if it has the focus already. Type nothing: the script types the value.'
      : 'Do that one step, on the control that now serves the same purpose.',
    'Do nothing else, as the script has done the earlier steps and will do the later ones. Then say that you are done.',
    'If nothing clearly serves the same purpose, give up. Never choose another record, option or value in its place.',
  ].join('\n');
}

/** Puts a `fill` of the field that the model chose in place of its click on it. */
async function endingInFill(
  steps: RecordedStep[],
  { desktop }: StepContext,
  earlier: ControlFacts | undefined,
): Promise<RecordedStep[]> {
  const { focus } = await desktop.query('context', { points: [] });
  const last = steps.at(-1);
  if (focus && (focus.editable || isOneLineField(focus))) {
    // The focus may simply have stayed on the field that an earlier step filled.
    if (focus.ref === earlier?.ref && !isAimedAt(last, focus))
      throw new DeskhandError('not_healed', 'The model clicked no field, so nothing was typed. Correct the step.');
    const isOnField = last?.kind === 'fill' || (last?.kind === 'click' && !isOtherControl(last, focus.role));
    return [
      ...steps.slice(0, isOnField ? -1 : undefined),
      { kind: 'fill', args: focus.target, fragile: focus.fragile },
    ];
  }
  if (last?.kind === 'click') return [...steps.slice(0, -1), { ...last, kind: 'fill' }];
  throw new DeskhandError('not_healed', 'The model gave no field the focus, so nothing was typed. Correct the step.');
}

function isAimedAt(step: RecordedStep | undefined, { target }: ControlFacts): boolean {
  if (typeof step?.args !== 'object') return false;
  const own = step.args as WrittenTarget;
  const named = (own.at && own.within) ?? own;
  return (['role', 'name', 'label', 'nth'] as const).every((key) => named[key] === target[key]);
}

/** The model may have clicked a box that was as it should be already. */
function endingAsAsked(steps: RecordedStep[], { kind }: Step): RecordedStep[] | undefined {
  if (kind !== 'check' && kind !== 'uncheck') return undefined;
  const last = steps.at(-1);
  const isOpposite = last?.kind === (kind === 'check' ? 'uncheck' : 'check');
  return isOpposite ? [...steps.slice(0, -1), { ...last, kind }] : undefined;
}

/** A window that a variable names is the record to work on, so no other may take its place. */
async function lacksItsWindow({ args }: Step, { desktop, variables, secrets }: StepContext): Promise<boolean> {
  const title = 'window' in args ? args.window : undefined;
  if (title === undefined || variablesIn({ title }).length === 0) return false;
  return (await desktop.window(whole(substitute(title, variables, secrets))).count()) === 0;
}

/** Keeps a window that a variable names, unless the target has moved to one of another kind, such as a dialog. */
function inOwnWindow(aim: unknown, { args }: Step): unknown {
  const window = ('window' in args && args.window) || '';
  if (variablesIn({ window }).length === 0 || typeof aim !== 'object' || Array.isArray(aim)) return aim;
  const found = (aim as WrittenTarget).window;
  const isAlike = parseTemplate(window).every((piece) => typeof piece !== 'string' || found?.includes(piece));
  return found === undefined || isAlike ? { ...aim, window } : aim;
}

/** What a step aims at, without what it types. */
function aimOf(line: Record<string, unknown>): unknown {
  return 'type' in line ? {} : 'fill' in line ? { ...(line.fill as object), value: undefined } : line;
}

/** Such as a button that opens a dialog, whose field then has the focus. */
function isOtherControl({ args }: RecordedStep, role: string | undefined): boolean {
  if (typeof args !== 'object' || args === null) return true;
  return 'role' in args ? args.role !== role : 'text' in args || 'image' in args;
}

/** Any of the new steps may be the one that stores the row, so the first gets the mark. */
function markCommitting(line: Record<string, unknown> = {}): void {
  for (const [kind, args] of Object.entries(line)) {
    const [short = ''] = kindOf({ kind: kind as StepKind }).short ?? [];
    line[kind] = { ...(typeof args === 'object' && !Array.isArray(args) ? args : { [short]: args }), commits: true };
  }
}

/** Performs the steps of one run of a flow, and remembers those that it had to heal. */
export class Healer {
  readonly healings: Healing[] = [];
  readonly #out: string;
  readonly #replacements = new Map<Step, Step[]>();
  /** Steps of a loop that have found their target. If it is missing in a later pass, it was not renamed. */
  readonly #proven = new Set<Step>();

  constructor(out: string) {
    this.#out = out;
  }

  async perform(step: Step, title: string, context: StepContext, notes: Notes): Promise<void> {
    if (await this.#reuse(step, context, notes)) return;
    try {
      await performStep(step, context, notes);
      if (context.passes) this.#proven.add(step);
    } catch (error) {
      if (!mayHeal(step, error) || this.#proven.has(step) || (await lacksItsWindow(step, context))) throw error;
      await this.#heal(step, title, error, context, notes);
    }
  }

  /** A replacement that cannot even begin, as when it closed a dialog that came only once, is dropped. */
  async #reuse(step: Step, context: StepContext, notes: Notes): Promise<boolean> {
    const steps = this.#replacements.get(step);
    if (!steps) return false;
    notes.healed = true;
    for (const [index, each] of steps.entries()) {
      try {
        await performStep(each, context);
      } catch (error) {
        if (index > 0 || !mayHeal(each, error)) throw error;
        this.#replacements.delete(step);
        notes.healed = undefined;
        return false;
      }
    }
    return true;
  }

  async #heal(step: Step, title: string, missed: unknown, context: StepContext, notes: Notes): Promise<void> {
    const { focus } = step.kind === 'fill' ? await context.desktop.query('context', { points: [] }) : {};
    const { folder, actions } = await delegate(
      { task: taskFor(step, missed, context), ...healLimits },
      context,
      notes,
    ).catch((error: unknown) => {
      const code = codeOf(error) === 'agent_failed' || codeOf(error) === 'limit' ? 'not_healed' : codeOf(error);
      throw code ? new DeskhandError(code, `${messageOf(missed)}\nIt was not healed. ${messageOf(error)}`) : error;
    });
    const did = step.kind === 'fill' && actions === 0 ? [] : (await stepsOfRun(folder, { goesOn: true })).steps;
    // Its last step is still to be performed.
    const corrected = step.kind === 'fill' ? await endingInFill(did, context, focus) : endingAsAsked(did, step);
    const recorded = corrected ?? did;
    // Only the step's own variables: another one that happens to have the same value means nothing here.
    const used = variablesIn(withoutValue(step));
    const vars = Object.fromEntries(used.map((name) => [name, textOfVariable(name, context.variables) ?? '']));
    const { lines, images, secrets } = toYamlSteps(recorded, { vars, imageFolder: healedImages });
    if (secrets.length > 0)
      throw new DeskhandError(
        'not_healed',
        'The model typed into a password field, which is more than the step. Correct the step.',
      );
    // Without the variable, the model may have chosen another record, and every later row would get that one.
    const needed = variablesIn({ ...withoutValue(step), window: undefined });
    const aimedBy = variablesIn(lines.map(aimOf));
    const lost = needed.find((name) => !aimedBy.includes(name));
    if (lost !== undefined)
      throw new DeskhandError(
        'not_healed',
        `${messageOf(missed)}\nWhat the model chose is not named by \${${lost}}. Check that value, or correct the step.`,
      );
    const last = lines.at(-1) ?? {};
    if (step.kind in last) last[step.kind] = inOwnWindow(last[step.kind], step);
    if (step.kind === 'fill') last.fill = Object.assign({}, last.fill, { value: step.args.value });
    for (const [path, png] of images) await writeOutput(join(this.#out, path), png);

    if (step.args.commits) markCommitting(lines[0]);
    const steps = lines.flatMap((line): Step[] => {
      const located = mapTexts(line, (text) => (images.has(text) ? resolve(this.#out, text) : text));
      return stepSchema.parse(located).map((each) => ({ ...each, bodies: undefined, place: step.place }));
    });
    const ending = steps.at(-1);
    if (corrected && ending) await performStep(ending, context);
    notes.healed = true;
    this.#replacements.set(step, steps);
    this.healings.push({
      ...step.place,
      passes: context.passes,
      title,
      steps: lines.flatMap((line) => Object.entries(line).map(([kind, args]) => `${kind}: ${inline(args)}`)),
      review: recorded.find(({ fragile }) => fragile)?.fragile,
      run: notes.run,
    });
  }
}
