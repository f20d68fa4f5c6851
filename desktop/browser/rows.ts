// Finds the words that say which record an element is about: those of its row, or of its card.
import { checkableRoles } from '../../protocol/roles.ts';
import { holdsValue, nodesOf, type PageNode } from './node.ts';

const rowRoles = new Set(['row', 'listitem', 'article']);
const maxCharactersBefore = 2000;

const membersOf = (nodes: PageNode[]): PageNode[] =>
  nodes.flatMap((node) => [node, ...(holdsValue(node) ? [] : membersOf(node.children))]);

/** What is filled in, ticked or pressed in a row may change, and it is still the same row. */
function lastingWords(node: PageNode): string {
  if (holdsValue(node) || checkableRoles.has(node.role) || node.role === 'button') return '';
  return node.children.length > 0 ? '' : node.text || node.name;
}

/** A total that follows a field changes with it, so only the words before a field count, if there are any. */
function mark(members: PageNode[], isOpen: (member: PageNode) => boolean): void {
  // A row may begin with a button that opens its record, and have no other name.
  const first = members.find(
    (member) => member.children.length === 0 && (lastingWords(member) || member.role === 'button'),
  );
  const words = members.map((member) => (member === first ? member.text || member.name : lastingWords(member)));
  const all = words.filter(Boolean).join(' ');
  let before = '';
  for (const [at, member] of members.entries()) {
    if (isOpen(member)) member.row = (holdsValue(member) && /\p{L}|\d{3}/u.test(before) && before.trim()) || all;
    if (words[at]) before = `${before} ${words[at]}`.slice(-maxCharactersBefore);
  }
}

/** An item of a row's menu holds only itself, which tells nothing. */
const hasNoRow = ({ row, name, text, isInteractive }: PageNode): boolean =>
  row === undefined || (isInteractive && ['', name, text].includes(row));

export function markIfRow(node: PageNode): void {
  if (rowRoles.has(node.role)) mark(membersOf([node]), hasNoRow);
}

const kindOf = ({ role, name, text, url }: PageNode): string =>
  `${role} ${name || (holdsValue({ role }) ? '' : text)} ${url ?? ''}`;

/**
 * Cards have no role. The card of a control that the page repeats is the largest box that holds it only once.
 * Each of the `boxes` comes before those that it holds.
 */
export function markCards(nodes: PageNode[], boxes: PageNode[][]): void {
  const controls = nodesOf(nodes).filter(({ isInteractive }) => isInteractive);
  const repeated = [...Map.groupBy(controls, kindOf).values()].filter((alike) => alike.length > 1);
  const open = new Set(repeated.flat().filter(hasNoRow));
  for (const box of boxes) {
    if (open.size === 0) return;
    const members = membersOf(box);
    const kinds = Map.groupBy(
      members.filter((member) => open.has(member)),
      kindOf,
    );
    const alone = new Set([...kinds.values()].filter((alike) => alike.length === 1).flat());
    if (alone.size > 0) mark(members, (member) => alone.has(member) && open.delete(member));
  }
}
