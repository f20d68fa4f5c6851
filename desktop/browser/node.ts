// An element in a page's outline.
import { fieldRoles } from '../../protocol/roles.ts';

export type PageNode = {
  role: string;
  name: string;
  /** A field's value, or the words of an element that holds nothing else. */
  text: string;
  /** Such as `checked` and `level=2`. */
  states: string[];
  url?: string;
  placeholder?: string;
  /** Playwright's ref. */
  handle?: string;
  /** The words that tell its row, list item or card from the others. */
  row?: string;
  /** Differs for each document of its frame, and for each page of an app that loads none. */
  visit?: string;
  isInteractive: boolean;
  isInView: boolean;
  children: PageNode[];
};

export const holdsValue = ({ role }: Pick<PageNode, 'role'>): boolean => fieldRoles.has(role) || role === 'searchbox';

export function* nodesOf(nodes: PageNode[]): Generator<PageNode> {
  for (const node of nodes) {
    yield node;
    yield* nodesOf(node.children);
  }
}
