// The controls that the author of a target may have meant, best first.
import { likeness, nearEnough } from '../../base/suggest.ts';
import { tidy } from '../../base/text.ts';
import { namesDesktop, withTilde } from '../../protocol/home.ts';
import { passwordMark } from '../../protocol/passwords.ts';
import { checkableRoles, fieldRoles, itemRoles, listRoles } from '../../protocol/roles.ts';
import { type Matcher, type Target, withoutEnding, type WrittenTarget } from '../../protocol/targets.ts';
import { descendants, ownText, type UiNode } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import { seenWithin } from './seen.ts';
import { type Hit, labelOf } from './select.ts';

export const wordKeys = ['name', 'label', 'text', 'description', 'id'] as const;
export type WordKey = (typeof wordKeys)[number];

/** `words` are its own, which `key` finds. */
export type Candidate = Hit & { key: WordKey; words: string; score: number };

const longestWords = 100;

export const defined = (target: WrittenTarget): WrittenTarget =>
  Object.fromEntries(Object.entries(target).filter(([, value]) => value !== undefined));

/** A hidden secret, or a folder that only this desktop has, would not be found again. */
export const isUsable = (words: string): boolean =>
  words.length <= longestWords && !words.includes(passwordMark) && !words.includes('${') && !namesDesktop(words);

export const wordsOf = (given: Matcher | string): string =>
  typeof given === 'string' ? given : 'source' in given ? given.source : given.text;

export const nodesIn = (scopes: Hit[]): Hit[] =>
  scopes.flatMap((scope) =>
    [...descendants(scope.node), ...seenWithin(scope)].map((node) => ({ node, window: scope.window })),
  );

export function wordsBy(node: UiNode, key: WordKey): string[] {
  const all = {
    name: () => [node.name, node.label, node.alias],
    label: () => [labelOf(node), node.alias],
    text: () => ownText(node).split('\n', 200),
    description: () => [node.description],
    id: () => [node.accessibleId?.split('.').at(-1)],
  }[key]();
  return all.flatMap((words) => (words && tidy(words) ? withoutEnding(words) : []));
}

/** Roles that are easily taken for each other. */
const families = [
  /^(button|link|menuitem.*|tab|checkbox|radio|switch)$/,
  /^(textbox|combobox|spinbutton|slider|listbox)$/,
  /^(cell|row|listitem|option|treeitem|columnheader|rowheader|menuitem)$/,
  /^(text|paragraph|heading|status|alert)$/,
  /^(table|tree|treegrid|list|listbox)$/,
  /^(window|dialog|alert)$/,
];

/** How well its kind suits the target, and what the step will do with it. */
function fitness({ role }: UiNode, { role: wanted, part, label, text }: Target): number {
  const isField = fieldRoles.has(role) || listRoles.has(role) || role === 'tablist';
  const suitsStep = part === 'field' ? isField : part === 'toggle' ? checkableRoles.has(role) : true;
  if (!suitsStep) return itemRoles.has(role) || role === 'button' ? 0.7 : 0;
  if (!wanted) return (label ? isField || checkableRoles.has(role) : text || role !== 'text') ? 1 : 0.8;
  if (role === wanted || (wanted === 'menuitem' && role.startsWith(wanted))) return 1;
  return families.some((family) => family.test(role) && family.test(wanted)) ? 0.85 : 0.7;
}

/** People add what a thing is to its name. */
const withoutKind = (words: string): string =>
  words.replace(/(?<=\S)\s+(button|tab|menu|field|box|checkbox|link|icon)$/i, '');

/** `isInScope` tells what lies where the target says. Anything else must be much more alike. */
export function candidatesFor(target: Target, hits: Hit[], isInScope: (hit: Hit) => boolean): Candidate[] {
  const given = wordKeys.find((key) => target[key] !== undefined);
  if (!given) return [];
  const wanted = withoutEnding(wordsOf(target[given] ?? ''));
  const known = new Map<string, number>();
  const scoreOf = (words: string): number => {
    if (!known.has(words))
      known.set(words, Math.max(likeness(wanted, words), 0.95 * likeness(withoutKind(wanted), words)));
    return known.get(words) ?? 0;
  };
  const candidates = hits.flatMap((hit) => {
    const { node, window } = hit;
    const weight = fitness(node, target) * (isInScope(hit) ? 1 : 0.75);
    // What a field holds is no name for it, and few people write an id by mistake.
    const keys = wordKeys.filter((key) => key === given || (key !== 'id' && (key !== 'text' || !node.editable)));
    const [best] = keys
      .flatMap((key) =>
        wordsBy(node, key).map((words) => {
          const byKey = key === given ? 1 : key === 'description' ? 0.85 : 0.97;
          return { ...hit, key, words, score: scoreOf(words) * byKey * weight };
        }),
      )
      .sort((a, b) => b.score - a.score);
    if (!best || best.score < nearEnough * 0.9 || scoreOf(best.words) < nearEnough) return [];
    const isAtHand = node.view && !node.disabled && window.blockedBy === undefined;
    // With a menu open, it is most likely one of its items.
    return { ...best, score: best.score * (isAtHand ? 1 : 0.93) * (node.inPopup ? 1.05 : 1) };
  });
  return candidates.sort((a, b) => b.score - a.score);
}

/** Ways to write it, with the author's `own` keys first. A tooltip may show what was meant, but a name is sturdier. */
export function waysTo({ node, key, words: given }: Candidate, own: WrittenTarget): WrittenTarget[] {
  const name = key === 'description' && !own.description ? wordsBy(node, 'name').find(isUsable) : undefined;
  const [by, words] = [name ? 'name' : key, withTilde(name ?? given)];
  const role = own.role === 'menuitem' && node.role.startsWith(own.role) ? own.role : node.role;
  const isDetail = by === 'description' || by === 'id';
  const ways = [
    by in own && !(own.role && role === 'text') && defined({ role: own.role && role, [by]: words }),
    !isDetail && fieldRoles.has(role) && { label: words },
    !isDetail && (role === 'text' || node.seen !== undefined) && { text: words },
    { role, [isDetail ? by : 'name']: words },
    { role, [by]: words },
  ];
  return ways.filter((way) => way !== false);
}

/** A window's description says that it has no tree, and so may not show what was asked for. */
export function treelessAmong(scopes: Hit[], { role, name, label }: Target): string[] {
  const windows = scopes.map(({ window }) => window).filter(({ tree, view }) => tree === 'none' && view);
  return (role ?? name ?? label) ? [...new Set(windows)].map(describeNode) : [];
}
