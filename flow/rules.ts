// What makes no sense in one step, although each of its keys is in order.
import { faultOf, usageError } from '../base/errors.ts';
import { quote } from '../base/text.ts';
import { parseTree } from '../library/aria-pattern.ts';
import { parseRequestRule, type RequestRule } from '../protocol/network-rules.ts';
import { relativesOf, sides, type WrittenTarget } from '../protocol/targets.ts';
import type { Check } from './fields.ts';

const finders = [
  'role',
  'name',
  'label',
  'text',
  'description',
  'id',
  'css',
  'row',
  'column',
  ...sides,
  'image',
  'at',
] as const;
const targetKeys = [...finders, 'keyColumn', 'window', 'within', 'nth', 'by'] as const;
export const isTargetKey = (key: string): boolean => targetKeys.some((each) => each === key);
export const states = ['visible', 'value', 'checked', 'enabled', 'selected', 'expanded', 'focused', 'count'] as const;

/** Each check that is not of a target's state, and the keys that go with it. */
export const checkKeys: Record<string, readonly string[]> = {
  file: ['contains', 'equals', 'exists'],
  command: ['contains'],
  request: ['fields', 'count'],
  screenshot: [...targetKeys, 'mask', 'threshold', 'maxDiffPixels', 'maxDiffPixelRatio'],
  snapshot: targetKeys,
  expr: [],
  judge: [],
};

export const hasTarget = (args: WrittenTarget): boolean =>
  args.ref !== undefined || targetKeys.some((key) => args[key] !== undefined);

/** A snapshot is written in place if it starts as a tree does. Otherwise it names a file. */
export const isInlineSnapshot = (snapshot: string): boolean => /^\s*- |\n./.test(snapshot);

export function snapshotFaults(pattern: string): string[] {
  const faults = faultOf(() => parseTree(pattern));
  return faults.length > 0 || parseTree(pattern).length > 0
    ? faults
    : ['The snapshot is empty, so it asserts nothing. Give at least one line.'];
}

/** `offered` are the keys that its author can use. */
export function targetFaults(
  target: WrittenTarget,
  offered: readonly string[] = ['role', 'name', 'label', 'text', 'row', 'image', 'at'],
): string[] {
  const given = finders.filter((key) => target[key] !== undefined);
  const alone = given.find((key) => key === 'at' || key === 'image');
  const rival = given.find((key) => key !== alone && (alone === 'at' || !sides.some((side) => side === key)));
  if (given.length === 0 && !target.window && !target.ref)
    return [`This needs a target: give ${offered.join(', ')} or window.`];
  if (alone && rival) return [`${alone} cannot go with ${rival}. Keep one of the two, or put the other under within.`];
  const unseen = (['description', 'id', 'css'] as const).find((key) => target[key] !== undefined);
  if (target.by && unseen) return [`Pixels do not show a control's ${unseen}. Give its text, or drop by: pixels.`];
  if (target.keyColumn !== undefined && target.row === undefined)
    return ['keyColumn names the column in which row is looked for, so it needs row. Add row, or use column.'];
  if (target.at && target.offset) return ['at cannot go with offset. Add the offset to the coordinates in at.'];
  return relativesOf(target).flatMap((other) => targetFaults(other));
}

export const focusFaults = (args: { in?: WrittenTarget }): string[] => (args.in ? targetFaults(args.in) : []);

export function expectFaults(args: Check): string[] {
  const given = Object.entries(args).flatMap(([key, value]) =>
    value === undefined || key === 'timeoutMs' ? [] : [key],
  );
  const kind = Object.keys(checkKeys).find((key) => given.includes(key));
  const allowed = kind
    ? [kind, ...(checkKeys[kind] ?? [])]
    : [...targetKeys, ...states, 'exact', 'matches', 'anywhere'];
  const stray = given.find((key) => !allowed.includes(key));
  if (stray) return [`${stray} does not go with a check of a ${kind ?? 'target'}, which takes ${allowed.join(', ')}.`];
  if (kind === 'command' || kind === 'expr' || kind === 'judge') return [];
  if (args.request) return args.request.includes('${') ? [] : faultOf(() => parseRequestCheck(args.request ?? ''));
  if (kind === 'file') {
    if (given.length === 1) return ['This check asserts nothing. Add contains, equals or exists.'];
    return args.exists === false && given.length > 2
      ? ['A file that does not exist has no content. Drop exists: false.']
      : [];
  }
  if (kind) {
    const { snapshot, mask = [], threshold, maxDiffPixelRatio } = args;
    return [
      ...(hasTarget(args) ? targetFaults(args) : []),
      ...mask.flatMap((each) => (Array.isArray(each) ? [] : targetFaults(each))),
      ...(snapshot && isInlineSnapshot(snapshot) ? snapshotFaults(snapshot) : []),
      ...(threshold === 1 || maxDiffPixelRatio === 1
        ? ['With a tolerance of 1 this check asserts nothing. Lower the tolerance.']
        : []),
    ];
  }
  const stated = states.filter((key) => args[key] !== undefined);
  if (args.exact !== undefined && !args.text) return ['exact says how text matches. Give text too, or leave it out.'];
  const patternFaults = faultOf(() => new RegExp(args.matches?.replaceAll(/\$\{[^}]*\}/g, 'x') ?? '', 'u'));
  if (patternFaults.length > 0) return [`matches is not a valid regular expression. ${patternFaults[0]}.`];
  if (args.matches && !finders.some((key) => args[key])) return targetFaults({ ...args, text: args.matches });
  if (!hasTarget(args))
    return ['This check asserts nothing. Give a target, or file, command, request, screenshot, snapshot or expr.'];
  if (args.at) return ['A point is always there, so this check asserts nothing. Use another kind of target.'];
  if (args.visible === false && stated.length > 1)
    return ['What is not visible has no other state. Keep only visible: false.'];
  return targetFaults(args);
}

/** A check that decides which steps run. */
export function conditionFaults(check: Check): string[] {
  if (check.judge === undefined) return expectFaults(check);
  return ["A judge's opinion cannot decide which steps run. Use it in an expect, and decide by a target or a file."];
}

/** The log has a request's query among its fields, and not in its address. */
export function parseRequestCheck(text: string): RequestRule {
  if (text.includes('?')) throw usageError('A check of a request takes no query. Move what follows the ? to fields.');
  return parseRequestRule(text);
}

export function namesFile(key: string, value: string): boolean {
  return ['image', 'screenshot', 'schema'].includes(key) || (key === 'snapshot' && !isInlineSnapshot(value));
}

/** What a `whenever` cannot wait for. */
/** It is looked at again and again, and also before the input. */
export function usualFaults(check: Check): string[] {
  const isPlain = Object.keys(checkKeys).every((key) => key === 'file' || !(key in check));
  return isPlain ? expectFaults(check) : ['usually takes a target on the screen, or a file.'];
}

export function wheneverFaults(check: Check): string[] {
  if ('usually' in check) return ['whenever does not wait for its target, so it takes no usually. Remove usually.'];
  const isThere = check.visible !== false && check.count !== 0 && !Object.keys(checkKeys).some((key) => key in check);
  return isThere ? [] : ['whenever waits for something that comes up on the screen. Give a target that shows.'];
}

export function tableNameFaults(name: string): string[] {
  if (/^[^/\\\p{Cc}]{1,200}\.(csv|json)$/iu.test(name) && !/^results?\.|^\./i.test(name)) return [];
  return [
    `${quote(name)} cannot name a table's file. Give a name that ends with .csv or .json, with no folder, and not results.`,
  ];
}
