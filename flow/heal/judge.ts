// A heal counts only if it was that one step, after nothing but ways to get at its target.
import { isDeepStrictEqual } from 'node:util';
import { quote } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { matches, whole } from '../../protocol/targets.ts';
import type { Step } from '../parse.ts';
import { controlOf, shownAfter } from '../record/meaning/plan.ts';
import type { RecordedStep } from '../record/recorded-step.ts';
import { canStore } from '../step-kinds.ts';
import { stepsIn } from '../tree.ts';
import type { Variables } from '../variables.ts';
import { type Ending, endingOf } from './ending.ts';
import { aimOf, describe, names, Refusal, type Trial, wantedBy, whereOf, wordsOfAim, wordsOn } from './trial.ts';
import { isInert, isInOwnRow, leadsTo, onlyLooks, picksRecord, undoesWork } from './ways.ts';

/** How things stand after a heal. A popup may be open that the tree does not show. */
type Afterwards = InputContext & { hasPopup: boolean };

/** A recorder adds checks, and steps that open what was open already. Nobody did those. */
export const inputsAmong = (steps: RecordedStep[]): RecordedStep[] =>
  steps.filter(({ kind, scene }) => kind !== 'expect' && (scene !== undefined || !/^(open|activate|goto)$/.test(kind)));

function assertNoneOf(steps: Step[], recorded: RecordedStep, { step, context }: Trial): void {
  const other = steps.find(
    (each) =>
      canStore(each) && !isDeepStrictEqual(whereOf(each), whereOf(step)) && names(each, recorded, context.variables),
  );
  if (other) throw new Refusal(`did ${describe(recorded)}, which is the step in line ${other.place.line}`);
}

function assertOwnRecord({ ways, own, isDone }: Ending, trial: Trial): void {
  const picks = [...ways, own].filter((each) => picksRecord(each, trial));
  const { row } = wantedBy(trial);
  // Where the step names no row, a person may know that its entry has another name now.
  const other = picks.find((each) => !isInOwnRow(each, trial) && (each !== own || trial.by === 'model' || row));
  const what = other === own && !isDone ? 'chose a target' : other && `did ${describe(other)}`;
  if (what) throw new Refusal(`${what} in a row that the step does not name`);
  if (row !== undefined && ![...ways, own].some((each) => isInOwnRow(each, trial)))
    throw new Refusal("did not work in the step's row");
}

function assertOnlyWays({ ways, own }: Ending, trial: Trial): void {
  for (const [at, way] of ways.entries()) {
    if (onlyLooks(way)) continue;
    assertNoneOf(trial.all, way, trial);
    const role = controlOf(way)?.role ?? '';
    const selectsRow = way.kind === 'click' && picksRecord(way, trial) && !/^(button|link)$/.test(role);
    const next = ways.slice(at + 1).find((each) => !each.travels) ?? own;
    if (!selectsRow && !leadsTo(way, next)) throw new Refusal(`also did ${describe(way)}, which is more than the step`);
  }
}

function assertOwnControl({ own }: Ending, trial: Trial): void {
  const { context, all, by, filled } = trial;
  const later = stepsIn([...(context.following?.() ?? [])]);
  assertNoneOf([...later, ...all.filter(({ args, place }) => args.commits ?? place.path[0] === 'after')], own, trial);
  if (own.kind === 'fill' && filled.has(controlOf(own)?.ref ?? ''))
    throw new Refusal('chose a field that an earlier step has filled');
  const isPress = own.kind === 'click' || own.kind === 'menu';
  if (by === 'model' && isPress && undoesWork.test(wordsOn(own)) && !undoesWork.test(wordsOfAim(wantedBy(trial))))
    throw new Refusal(`did ${describe(own)}, which undoes work, although the step does not`);
}

function goesOnInPopup(next: Step | undefined, items: ShownText[], variables: Variables): boolean {
  if (!next || next.kind === 'key') return next !== undefined;
  const aim = aimOf(next, variables) ?? {};
  if (items.length === 0) return next.kind === 'click' && aim.role === undefined;
  return items.some(({ text }) => matches(whole(wordsOfAim(aim)), text));
}

/** A press may have hit nothing, or only have opened what holds the real control. */
function assertFinished({ own }: Ending, { hasPopup }: Afterwards, { context }: Trial): void {
  if (own.kind !== 'click' && own.kind !== 'menu') return;
  if (own.kind === 'click' && isInert(own)) throw new Refusal(`did ${describe(own)}, which changed nothing`);
  const later = stepsIn([...(context.following?.() ?? [])]);
  const next = later.find((each) => canStore(each) || each.kind === 'expect');
  const items = shownAfter(own).filter(({ inPopup }) => inPopup);
  if ((hasPopup || items.length > 0) && !goesOnInPopup(next, items, context.variables))
    throw new Refusal(`did ${describe(own)}, which only opened a menu`);
  const { before, after } = own.scene ?? {};
  const dialog = after?.windows.find(({ id, isDialog }) => isDialog && !before?.windows.some((old) => old.id === id));
  if (dialog && !next)
    throw new Refusal(`left the dialog ${quote(dialog.title)} open, and no later step deals with it`);
}

/** Throws a `Refusal` unless these inputs were the failed step. */
export function judge(inputs: RecordedStep[], now: Afterwards, trial: Trial): Ending {
  const ending = endingOf(inputs, now, trial);
  assertOwnRecord(ending, trial);
  assertOnlyWays(ending, trial);
  assertOwnControl(ending, trial);
  assertFinished(ending, now, trial);
  return ending;
}
