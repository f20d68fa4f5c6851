// The refs that a reader of a page is given. One stands for an element in its row: a list may reuse the element for another.
import { hash } from 'node:crypto';
import type { PageNode } from './node.ts';

const keptRefs = 50_000;

/** A row's members share its words, which may be those of a whole page. */
let last = { row: '', digest: '' };

function identityOf({ handle, visit, url, row = '' }: PageNode): string {
  if (row !== last.row) last = { row, digest: row && hash('sha1', row, 'base64') };
  return [handle, visit, url, last.digest].join(' ');
}

export class Refs {
  readonly #next: () => string;
  readonly #byIdentity = new Map<string, string>();
  readonly #byRef = new Map<string, { identity: string; handle: string }>();

  constructor(next: () => string) {
    this.#next = next;
  }

  of(node: PageNode): string | undefined {
    if (node.handle === undefined) return undefined;
    if (this.#byRef.size > keptRefs) this.clear();
    const identity = identityOf(node);
    const ref = this.#byIdentity.get(identity) ?? this.#next();
    this.#byIdentity.set(identity, ref);
    this.#byRef.set(ref, { identity, handle: node.handle });
    return ref;
  }

  /** Playwright's own name for its element. */
  handleOf(ref: string): string | undefined {
    return this.#byRef.get(ref)?.handle;
  }

  names(ref: string, node: PageNode): boolean {
    const known = this.#byRef.get(ref);
    return known !== undefined && known.handle === node.handle && known.identity === identityOf(node);
  }

  clear(): void {
    this.#byIdentity.clear();
    this.#byRef.clear();
  }
}
