// A page's outline as the lines that a model reads.
import { quoteUpTo, shorten, tidy } from '../../base/text.ts';
import { browserLimits, type PageRead } from '../../protocol/browser.ts';
import { checkableRoles } from '../../protocol/roles.ts';
import { holdsValue, nodesOf, type PageNode } from './node.ts';
import type { Refs } from './refs.ts';

const defaultDepth = 15;
const listedOptions = 25;
const inlineRoles = new Set(['link', 'strong', 'emphasis', 'code', 'mark', 'time', 'subscript', 'superscript', 'img']);

const isClosedList = ({ role, children }: PageNode): boolean =>
  role === 'combobox' && children.length > 0 && children.every(({ handle }) => handle === undefined);
const optionsOf = ({ children }: PageNode): PageNode[] =>
  [...nodesOf(children)].filter(({ role }) => role === 'option');
const chosenIn = (node: PageNode): string =>
  optionsOf(node)
    .flatMap(({ name, states }) => (states.includes('selected') ? [name] : []))
    .join(', ');

function valueOf(node: PageNode): string {
  if (isClosedList(node)) return chosenIn(node);
  return node.text || node.children.flatMap(({ role, text }) => (role === 'text' ? [text] : [])).join(' ');
}

/** Such as `link "Docs"`. */
export function titleOf(node: PageNode): string {
  const words = node.name || (holdsValue(node) || checkableRoles.has(node.role) ? '' : textOf([node]));
  return words ? `${node.role} ${quoteUpTo(100, tidy(words))}` : node.role;
}

/** A line that stands `alone` also says what its children and its row would. */
export function lineOf(node: PageNode, refs: Refs, alone = false): string {
  const { role, name, states, url, placeholder, row } = node;
  const ref = refs.of(node);
  const value = holdsValue(node) && valueOf(node);
  const options = isClosedList(node) ? optionsOf(node).map((option) => option.name) : [];
  const more = options.length > listedOptions ? ` and ${options.length - listedOptions} more` : '';
  const line = [
    alone ? titleOf(node) : name ? `${role} ${JSON.stringify(name)}` : role,
    ...[...(ref ? [ref] : []), ...states].map((word) => `[${word}]`),
    value && `value=${quoteUpTo(2000, value)}`,
    placeholder && `placeholder=${quoteUpTo(200, placeholder)}`,
    url && `url=${shorten(url, 500)}`,
    options.length > 0 && `options=${JSON.stringify(options.slice(0, listedOptions))}${more}`,
    alone && row && row !== name && role !== 'row' && `in the row ${quoteUpTo(100, row)}`,
  ]
    .filter(Boolean)
    .join(' ');
  return node.text && !alone && !holdsValue(node) ? `${line}: ${node.text}` : line;
}

/** As many whole lines as fit, and how to get the rest. */
export function capped(lines: string[], advice: string, notes: string[] = []): string {
  const text = lines.join('\n');
  const room = browserLimits.readCharacters - 500;
  if (text.length <= room) return [text, ...notes].filter(Boolean).join('\n');
  const lineEnd = text.lastIndexOf('\n', room);
  const kept = text.slice(0, lineEnd > room / 2 ? lineEnd : room).toWellFormed();
  return [kept, `(Cut at ${kept.length} of ${text.length} characters. ${advice})`, ...notes].join('\n');
}

/** A control's line has its caption already. */
function withoutCaptions(nodes: PageNode[]): PageNode[] {
  const isCaption = ({ role, text }: PageNode, at: number): boolean =>
    role === 'text' && [nodes[at - 1], nodes[at + 1]].some((other) => other?.isInteractive && other.name === text);
  return nodes.filter((node, at) => !isCaption(node, at));
}

export function renderTree(nodes: PageNode[], refs: Refs, read: Extract<PageRead, { as: 'tree' }>): string {
  const { filter, depth = defaultDepth, ref } = read;
  const lines: string[] = [];
  const left = { away: 0, deep: 0 };
  const isListed = (node: PageNode): boolean => filter !== 'interactive' || node.isInteractive;
  const visit = (node: PageNode, level: number): void => {
    const isAway = !node.isInView && filter !== 'all' && ref === undefined;
    if (isAway || level >= depth) {
      left[isAway ? 'away' : 'deep'] += [...nodesOf([node])].filter(isListed).length;
      return;
    }
    if (isListed(node)) lines.push(`${'  '.repeat(level)}${lineOf(node, refs, filter === 'interactive')}`);
    const children = isClosedList(node) ? [] : node.children.filter(({ role }) => role !== 'text' || !holdsValue(node));
    for (const child of withoutCaptions(children)) visit(child, isListed(node) ? level + 1 : level);
  };
  for (const node of withoutCaptions(nodes)) visit(node, 0);
  return capped(lines, 'Read a part by its ref, or use find.', [
    ...(left.away > 0 ? [`(${left.away} more are out of view. Use find, or the filter "all".)`] : []),
    ...(left.deep > 0 ? [`(${left.deep} more lie deeper. Give a greater depth, or a ref.)`] : []),
  ]);
}

function wordsOf(node: PageNode): string {
  const { role, name, text, states, children } = node;
  if (holdsValue(node)) return `[${valueOf(node)}]`;
  if (checkableRoles.has(role)) return states.includes('checked') ? '[x]' : '[ ]';
  if (role === 'row') return children.map((cell) => textOf([cell]).replaceAll('\n', ' ')).join('\t');
  return text || textOf(children, role === 'paragraph' || role === 'heading') || name;
}

/** A page's words, a block on each line and a tab between cells. A field's value is in brackets. */
export function textOf(nodes: PageNode[], isOneLine = false): string {
  const isInline = (node?: PageNode): boolean =>
    node !== undefined && (inlineRoles.has(node.role) || (node.role === 'text' && node.handle === undefined));
  const isField = (node?: PageNode): boolean =>
    node !== undefined && (holdsValue(node) || checkableRoles.has(node.role));
  return nodes
    .map((node, at) => {
      const before = nodes[at - 1];
      const runsOn =
        isOneLine ||
        (isInline(before) && isInline(node) && (before?.role !== 'text' || node.role !== 'text')) ||
        (isInline(before) && holdsValue(node)) ||
        (isField(before) && !holdsValue(before ?? node) && isInline(node));
      const words = wordsOf(node);
      return words && (runsOn ? ' ' : '\n') + words;
    })
    .join('')
    .slice(1);
}
