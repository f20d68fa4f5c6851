// Finds elements by a description in plain words, such as "the Open link of invoice 1042".
import { isAlike } from '../../base/suggest.ts';
import { browserLimits } from '../../protocol/browser.ts';
import { holdsValue, nodesOf, type PageNode } from './node.ts';
import type { Refs } from './refs.ts';
import { capped, lineOf, textOf } from './render.ts';

/** More would be a whole page that is laid out as one row. */
const rowCharacters = 300;
const fillers = new Set('a an the of for to in on at with that and or is any element page all'.split(' '));

/** What people call the roles, beside their own names. */
const roleWords: Record<string, string> = {
  textbox: 'field input box textarea',
  searchbox: 'search field input box bar',
  spinbutton: 'number field input box',
  combobox: 'dropdown drop down select list menu field input',
  listbox: 'list select field',
  checkbox: 'check tick box input',
  radio: 'button option input',
  switch: 'toggle',
  img: 'image picture icon logo',
  heading: 'title header',
  menuitem: 'menu item',
  listitem: 'list item',
  columnheader: 'column header',
  iframe: 'frame',
};

const wordsIn = (text: string): string[] =>
  (
    text
      .normalize('NFD')
      .replaceAll(/\p{M}/gu, '')
      .toLowerCase()
      .match(/[\p{L}\p{N}]+/gu) ?? []
  ).map((word) => word.replace(/(?<=\p{L}{3})s$/u, ''));

/** A number counts only whole. A word may be the start of another, as "log" is of "login", or have a slip in it. */
function likeness(wanted: string, words: string[]): number {
  if (words.includes(wanted)) return 1;
  if (/\d/.test(wanted)) return 0;
  const isPart = (part: string, word: string): boolean =>
    /^[a-z]+$/.test(part) ? part.length >= 3 && word.startsWith(part) : word.includes(part);
  const isNear = (word: string): boolean =>
    isPart(wanted, word) ||
    isPart(word, wanted) ||
    (wanted.length > 4 && word[0] === wanted[0] && isAlike(wanted, word));
  return words.some(isNear) ? 0.6 : 0;
}

function scoreOf(node: PageNode, wanted: string[], caption: string): number {
  const { role, name, placeholder = '', row = '', url = '', isInteractive } = node;
  const isLeaf = node.children.every((child) => child.role === 'text');
  const own = wordsIn(`${name || caption} ${placeholder} ${isLeaf || isInteractive ? textOf([node]) : ''}`);
  const kinds = wordsIn(`${role} ${roleWords[role] ?? ''}`);
  const around = wordsIn(`${row.slice(0, rowCharacters)} ${URL.parse(url)?.pathname ?? ''}`);
  const scores = wanted.map((word) =>
    Math.max(3 * likeness(word, own), kinds.includes(word) ? 2 : 0, 2 * likeness(word, around)),
  );
  const sum = scores.reduce((a, b) => a + b, 0);
  // Of two that fit as well, a control comes first, and then the one with fewer other words.
  return sum && sum + (isInteractive ? 0.5 : 0) + 0.4 / (1 + own.length);
}

/** A cell that holds only a link would be that link over again. */
const onlyWraps = ({ isInteractive, children }: PageNode): boolean =>
  !isInteractive && children.length === 1 && children[0]?.isInteractive === true;

export function search(nodes: PageNode[], refs: Refs, query: string): string {
  const all = wordsIn(query);
  const wanted = all.some((word) => !fillers.has(word)) ? all.filter((word) => !fillers.has(word)) : all;
  const hits = [...nodesOf(nodes)]
    .map((node, at, flat) => {
      const caption = holdsValue(node) ? (flat[at - 1]?.text ?? '') : '';
      return { node, score: node.handle === undefined || onlyWraps(node) ? 0 : scoreOf(node, wanted, caption) };
    })
    .filter(({ score }) => score > 0)
    .sort((a, b) => b.score - a.score);
  const best = hits.filter(({ score }) => score >= (hits[0]?.score ?? 0) / 2);
  if (best.length === 0)
    return `Nothing fits ${JSON.stringify(query)}. Use words that the page shows, or read the page.`;
  const { foundElements } = browserLimits;
  const lines = best
    .slice(0, foundElements)
    .map(({ node }) => lineOf(node, refs, true) + (node.isInView ? '' : ' (out of view)'));
  const more = best.length - foundElements;
  return capped(lines, 'Describe it more closely.', more > 0 ? [`(${more} more fit less well, or as well.)`] : []);
}
