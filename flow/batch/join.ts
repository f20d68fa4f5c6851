// Decides how what the model did in a row becomes part of the flow: as a `whenever`, as an `if`, or not at all.
import { isDeepStrictEqual } from 'node:util';
import { quote } from '../../base/text.ts';
import type { InputContext } from '../../protocol/context.ts';
import { withoutEnding } from '../../protocol/targets.ts';
import type { Check } from '../fields.ts';
import type { Flow, Step } from '../parse.ts';
import type { Path } from '../source.ts';
import { argOf, kindOf } from '../step-kinds.ts';
import { allStepsOf, stepsIn } from '../tree.ts';
import { variablesIn } from '../variables.ts';
import { isMove, meetingOf } from './align.ts';
import type { Stored } from './briefing.ts';
import type { NewText, Signs } from './signs.ts';
import { aimOf, namesActedOn, type Sketch } from './sketch.ts';

/** Where a row has stopped. `before` and `rest` are the parts of the list at `list`, and `outer` follows that list. */
export type Stop = { list: Path; before: Step[]; rest: Step[]; outer: Step[] };

/** With `isUsual`, the sign holds on the flow's way, and not on the model's. */
type Sign = { check: object; isUsual?: boolean; usually?: Check };

/**
 * `steps` are the first of the model's, and those of `committing` get that mark. An `if` takes the place of the items
 * from `from` up to `to` of its list.
 */
export type Join = { sign: Sign; steps: Step[]; committing: Step[] } & (
  | { kind: 'whenever' }
  | { kind: 'if'; list: Path; from: number; to: number }
);

export type Surprise = {
  flow: Flow;
  stop: Stop | undefined;
  signs: Signs;
  stored: Stored;
  part: Sketch;
  /** The screen once the row was done. */
  end: InputContext;
  /** Those of the flow's remaining checks that held then. */
  holding: Step[];
  columns: string[];
};

/** The checks are in neither part, as they stay last. A step within a loop, a fragment or a `whenever` has no stop. */
export function stopAt(failed: Step | undefined, flow: Flow, checks: Step[]): Stop | undefined {
  const own = flow.steps.slice(0, -checks.length);
  if (!failed || checks.includes(failed)) return { list: ['steps'], before: own, rest: [], outer: [] };
  const search = (steps: Step[], list: Path, outer: Step[]): Stop | undefined => {
    const at = steps.findIndex((step) => stepsIn([step]).includes(failed));
    const step = steps[at];
    if (step === failed) return { list, before: steps.slice(0, at), rest: steps.slice(at), outer };
    if (step?.kind !== 'if') return undefined;
    const after = [...steps.slice(at + 1), ...outer];
    return Object.entries(step.bodies ?? {})
      .map(([key, body]) => search(body, [...step.place.path, key], after))
      .find(Boolean);
  };
  return search(own, ['steps'], []);
}

const setsValue = (step: Step): boolean => argOf(step, 'sets') !== undefined;

const commits = ({ args }: Step): boolean => args.commits === true;
const usesRow = (steps: Step[]): boolean =>
  variablesIn(steps.filter(isMove).map(({ args }) => args)).length > 0 || steps.some(setsValue);

/** A mark says that no earlier step stores. So a flow with none gets none, and a way round the marked step needs its own. */
function committingIn(own: Step[], passedOver: Step[], flow: Flow): Step[] {
  if (!stepsIn(flow.steps).some(commits)) return [];
  const first = own.find((step) => commits(step) || (isMove(step) && !kindOf(step).entersValue)) ?? own.find(isMove);
  return own.filter((step) => commits(step) || (step === first && stepsIn(passedOver).some(commits)));
}

/** The model's steps before its move number `count`, without the values that are read for that move. */
function stepsBefore(steps: Step[], count: number): Step[] {
  const last = steps.filter(isMove)[count - 1];
  const from = last ? steps.indexOf(last) + 1 : 0;
  const to = steps.findIndex((step, at) => at >= from && step.kind !== 'expect');
  return to === -1 ? steps : steps.slice(0, to);
}

function asWhenever(
  { flow, signs: { dialog }, part, end }: Surprise,
  own: Step[],
  passedOver: Step[],
  failed?: Step,
): Join | undefined {
  const steps = own.slice(0, own.findLastIndex(isMove) + 1);
  const isOpenIn = (scene?: InputContext): boolean =>
    (dialog?.id === undefined
      ? scene?.shown?.some(({ inDialog }) => inDialog)
      : scene?.windows.some(({ id }) => id === dialog.id)) ?? false;
  const inDialog = part.recorded.filter(({ kind, scene }) => isOpenIn(scene?.before) && isMove({ kind } as Step));
  // A field may have got its value just before the dialog came up.
  const goesOnAlike = passedOver.every((step) => !isMove(step) || (step === failed && kindOf(step).entersValue));
  const isOnlyDialog = steps.length > 0 && steps.filter(isMove).length <= inDialog.length && !isOpenIn(end);
  return dialog?.check && goesOnAlike && isOnlyDialog && !usesRow(steps)
    ? { kind: 'whenever', sign: { check: dialog.check }, steps, committing: committingIn(steps, [], flow) }
    : undefined;
}

const isMessage = ({ shown: { role, text, inNotice } }: NewText): boolean =>
  role !== 'button' && (inNotice ?? /\p{L}.* .*[^.][.!?]$/u.test(text.trim()));

function signFor({ signs, stored, end, flow, stop }: Surprise, own: Step[]): Sign | undefined {
  const { dialog, missing, empty } = signs;
  // What a list holds may have decided the answer, unless the model went by the row's own values.
  const ofDialog = (usesRow(own) && dialog?.asForm) || dialog?.check;
  if (dialog) return ofDialog && { check: ofDialog };
  if (empty !== undefined) return { check: { expr: `\`${empty}\` = ""` } };
  // Words that stay would send the next row the same way.
  const texts = signs.texts.filter(
    ({ check, shown }) => variablesIn(check).length > 0 || !end.shown?.some(({ text }) => text === shown.text),
  );
  const { role, name, label, text } = own.filter(isMove).map(aimOf)[0] ?? {};
  const aimedAt = texts.find(({ check }) => withoutEnding(check.text ?? '') === (name ?? label ?? text));
  const notice = texts.find(({ shown }) => shown.inNotice);
  // One button may come with several messages, and only they tell what it does.
  const messages = signs.texts.filter(isMessage).sort((a, b) => b.shown.text.length - a.shown.text.length);
  if (aimedAt && messages.length > 0) return messages.find((each) => texts.includes(each));
  if (aimedAt && role && name) return { check: { role, name } };
  if (aimedAt ?? notice) return aimedAt ?? notice;
  // Any other control that is missing may only be late, and its step would then be left out.
  const isFirst = stop?.rest.find(isMove) === flow.steps.find(isMove) && !stop?.before.some(isMove);
  // If the model only went on without a row's record, an if would do so for every wrong record too.
  const hasMoved = own.some(isMove);
  const isTelling = missing && (missing.isOfDialog || isFirst || (hasMoved && variablesIn(missing.check).length > 0));
  if (isTelling && (stored === 'no' || !hasMoved)) return { check: missing.check, isUsual: true };
  // A word or two are more likely a record's data than a message.
  const sentences = texts.filter(
    ({ check }) => (check.text ?? '').split(' ').length > (variablesIn(check).length > 0 ? 1 : 2),
  );
  return sentences.length === 1 ? sentences[0] : undefined;
}

async function asIf(surprise: Surprise, stop: Stop, steps: Step[], skipped: number): Promise<Join | string> {
  const { flow, signs, part, holding, columns } = surprise;
  const { list, before, rest, outer } = stop;
  const found = signFor(surprise, steps);
  if (!found) return 'Nothing on the screen tells such a row from the others.';
  const sign = { ...found, usually: signs.usually };
  // What is read for the first shared move is needed on both ways.
  const gap = rest.slice(0, skipped).findLastIndex((step) => isMove(step) || step.bodies) + 1;
  const reading = rest.findIndex((step, at) => at >= gap && at < skipped && setsValue(step));
  const usual = rest.slice(0, reading === -1 || skipped === rest.length ? skipped : reading);
  // Where the model's way leads to the row's end, the flow's last checks are for both.
  if (steps.findLast(isMove) === part.flow.steps.findLast(isMove))
    usual.length = usual.findLastIndex((step) => !holding.includes(step)) + 1;
  if (steps.length + usual.length === 0) return 'The model did only what the flow does.';
  const always = [...flow.steps, ...before, ...rest, ...outer].filter((step) => !step.bodies && !usual.includes(step));
  // A record that the app does not have is no value that the model could have picked.
  const absent = sign.isUsual ? variablesIn(sign.check) : [];
  const kept = [...(await namesActedOn([...always, ...steps])), ...absent, signs.empty];
  const lost = (await namesActedOn(usual)).find((name) => columns.includes(name) && !kept.includes(name));
  if (lost !== undefined) return `Its steps do not use the column ${quote(lost)}.`;
  const indexOf = (step?: Step): number => Number(step?.place.path[list.length] ?? -1);
  const from = rest[0] ? indexOf(rest[0]) : indexOf(before.at(-1)) + 1;
  const to = usual.length > 0 ? indexOf(usual.at(-1)) + 1 : from;
  return { kind: 'if', sign, steps, committing: committingIn(steps, usual, flow), list, from, to };
}

/** Gives a join, or why there is none. */
export async function planJoin(surprise: Surprise): Promise<Join | string> {
  const { flow, stop, part } = surprise;
  if (!stop) return 'The step that failed is within a whenever, a loop or a fragment.';
  const meeting = meetingOf(part.flow.steps.filter(isMove), { ...stop, whenever: flow.whenever });
  if (!meeting) return "The model's steps do not lead back to the flow's steps.";
  const own = stepsBefore(part.flow.steps, meeting.own);
  const join =
    asWhenever(surprise, own, stop.rest.slice(0, meeting.skipped), stop.rest[0]) ??
    (await asIf(surprise, stop, own, meeting.skipped));
  if (typeof join === 'string') return join;
  const doubt = join.steps.find((step) => step.doubt !== undefined)?.doubt;
  if (doubt !== undefined) return `One of its steps has a doubt: ${doubt}`;
  const plain = (check: object): unknown => JSON.parse(JSON.stringify({ ...check, usually: undefined }));
  // A dialog can come at several places, and each needs its own if.
  const isHere = (step: Step): boolean =>
    step === stop.before.at(-1) || `${stop.list.join()},`.startsWith(`${step.place.path.join()},`);
  const known = allStepsOf(flow).filter(
    (step) => step.kind === 'if' && (join.kind === 'whenever' || flow.whenever.includes(step) || isHere(step)),
  );
  const isKnown = known.some(({ args }) => isDeepStrictEqual(plain(args), plain(join.sign.check)));
  return isKnown ? 'The flow already has a branch for what the screen showed.' : join;
}
