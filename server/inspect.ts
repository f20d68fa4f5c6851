// What the console's Inspect shows: boxes to outline, and lines to copy.
import { codeOf, DeskhandError, usageError } from '../base/errors.ts';
import type { Point, Rect } from '../base/geometry.ts';
import { type Matched, matchTarget, type Picked, pickControl } from '../desktop/find/inspect.ts';
import type { Direction } from '../desktop/find/neighbour.ts';
import type { LocalComputer } from '../desktop/local.ts';
import { targetFrom } from '../flow/context.ts';
import type { Check } from '../flow/fields.ts';
import { parseSteps } from '../flow/loose.ts';
import { hasTarget, targetFaults } from '../flow/rules.ts';
import { problemsOf } from '../flow/source.ts';
import { stepKinds } from '../flow/step-kinds.ts';
import { textsOf } from '../flow/tree.ts';
import { variablesIn, withValues } from '../flow/variables.ts';
import { asLiteral, asYaml, targetAsCode, targetAsYaml } from '../protocol/spelling.ts';
import type { Target, WrittenTarget } from '../protocol/targets.ts';

export type Inspection = {
  /** What was pointed at, or how many match. */
  summary: string;
  tone: 'good' | 'warn' | 'bad';
  remark?: string;
  boxes: Rect[];
  snippets: { label: string; text: string }[];
  /** The matches, or else the nearest names. */
  list: string[];
  point?: Point;
  /** The file that an `image` target names. */
  picture?: { name: string; base64: string };
};

export type Inquiry = { viewer: string; point?: Point; toward?: Direction; text?: string };

const most = { outlined: 300, listed: 20 };

function snippetsOf(target: WrittenTarget, { point, menu, byCaption }: Picked): Inspection['snippets'] {
  const click = `await desktop.mouse.click(${point.x}, ${point.y})`;
  const texts = {
    YAML: targetAsYaml(target),
    Code: targetAsCode(target.css ? { css: target.css } : target) ?? click,
    'Menu step': menu && `menu: ${asYaml(menu)}`,
    'Menu code': menu && `await desktop.menu([${menu.map(asLiteral).join(', ')}])`,
    'YAML by caption': byCaption && targetAsYaml(byCaption),
    'Code by caption': byCaption && targetAsCode(byCaption),
  };
  return Object.entries(texts).flatMap(([label, text]) => (text ? { label, text } : []));
}

function describePicked(picked: Picked): Inspection {
  const { title: summary, box, point, target, fragile } = picked;
  const shown = { summary, boxes: [box], list: [], point };
  if (!target)
    return {
      ...shown,
      tone: 'warn',
      remark: 'This is not a control, so it has no target. Use open, activate or close.',
      snippets: [],
    };
  const picture =
    target.image === undefined ? undefined : { name: `at-${point.x}-${point.y}.png`, base64: target.image };
  return {
    ...shown,
    tone: fragile ? 'warn' : 'good',
    remark: fragile && `Fragile: ${fragile}.`,
    snippets: snippetsOf({ ...target, image: picture?.name }, picked),
    picture,
  };
}

/** Reads a target as a flow would, alone or within its step. */
function targetIn(text: string): Target {
  if (/^(await )?desktop\./.test(text))
    throw usageError('Give the target as YAML, such as { role: button, name: Save }.');
  const line = text.replace(/^- /, '');
  const key = /^(\w+): /.exec(line)?.[1];
  const step = key && Object.hasOwn(stepKinds, key) ? line : `hover: ${key ? `{ ${line} }` : line}`;
  const [parsed] = parseSteps([step], '').steps;
  if (!parsed || !hasTarget(parsed.args as WrittenTarget) || /^(open|menu)$/.test(parsed.kind))
    throw usageError('This names no target. Try a whole step with deskhand act.');
  if (textsOf(parsed).some(({ fileKind }) => fileKind))
    throw usageError('Inspect reads no files. Try this with deskhand act.');
  const { value: _typed, option: _chosen, reads: _reads, ...own } = parsed.args as Check & Record<string, unknown>;
  const [variable] = variablesIn(own);
  if (variable !== undefined) throw usageError(`Write a value in place of \${${variable}}.`);
  const [fault] = targetFaults(own);
  if (fault) throw usageError(fault);
  const mode = /^(expect|read|if)$/.test(parsed.kind) ? 'words' : 'whole';
  return targetFrom(withValues(own, new Map()), mode);
}

function describeMatched({ matches, away, nearest }: Matched): Inspection {
  const { length } = matches;
  const shown = { boxes: matches.slice(0, most.outlined).map(({ box }) => box), snippets: [] };
  const list = matches.slice(0, most.listed).map(({ title }) => title);
  if (length === 1) return { ...shown, list, tone: 'good', summary: '1 match' };
  const narrow = 'A step needs exactly one match. Narrow the target with row, within, window or nth.';
  if (length > 1) return { ...shown, list, tone: 'warn', summary: `${length} matches`, remark: narrow };
  const scrolls = away === 1 ? 'A step scrolls to it.' : narrow;
  if (away > 0) return { ...shown, list, tone: 'warn', summary: `${away} out of view`, remark: scrolls };
  return { ...shown, list: nearest, tone: 'bad', summary: 'No match', remark: nearest[0] && 'The nearest are:' };
}

function describeFault(error: unknown): Inspection {
  if (!/^(usage|bad_\w+)$/.test(codeOf(error) ?? '')) throw error;
  const remark = problemsOf(error)[0]?.replace(/^:\d+: /, '');
  return { summary: 'Not a target', tone: 'bad', remark, boxes: [], snippets: [], list: [] };
}

/** A takeover is private, so then only the one who holds control may look. The camera would refuse even them. */
export async function inspect(computer: LocalComputer, { viewer, text, ...place }: Inquiry): Promise<Inspection> {
  const { control, machine } = computer;
  const assertMayLook = (): void => {
    if (control.holder === 'human' && !control.admits(viewer))
      throw new DeskhandError('human_in_control', 'Someone else has control, so only they can inspect the desktop.');
  };
  assertMayLook();
  const frame = await computer.mask(await machine.mirror.frame());
  const match = async (typed: string): Promise<Matched> => matchTarget(machine, frame, targetIn(typed));
  const inspection = await (text === undefined
    ? pickControl(machine, frame, place).then(describePicked)
    : match(text).then(describeMatched, describeFault));
  assertMayLook();
  return inspection;
}
