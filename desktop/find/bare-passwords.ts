// A password is one also while its field shows it, as after "Show password". A recording learns only its length.
import { isDeepStrictEqual } from 'node:util';
import { descendants, type UiNode, type UiWindow } from '../tree/node.ts';

type Field = Pick<UiNode, 'ref' | 'name' | 'box'>;

/** The word comes last, as "Password hint" and "PIN code" may be anything. */
const captionOfPassword = /(?:^|\P{L})(?:password|pass ?phrase|pin)(?:\P{L}+(?:again|confirmation))?\P{L}*$/iu;

/** Firefox builds a field anew when it is unmasked, and may leave out its name. */
const isSame = (old: Field, now: Field, all: Field[]): boolean =>
  old.ref === now.ref ||
  (isDeepStrictEqual(old.box, now.box) &&
    (now.name === '' || now.name === old.name) &&
    !all.some(({ ref }) => ref === old.ref));

export class BarePasswords {
  /** Whether the last look found one that can be read on the screen. */
  isShowing = false;
  /** By window, the password fields of the last look. */
  #known = new Map<number, Field[]>();

  /** Makes each such field in these windows what it is when masked. */
  mask(windows: UiWindow[]): void {
    this.isShowing = false;
    this.#known = new Map(windows.map((window) => [window.id, this.#maskIn(window)]));
  }

  #maskIn(window: UiWindow): Field[] {
    const known = this.#known.get(window.id) ?? [];
    const nodes = descendants(window).toArray();
    if (nodes.length === 0) return known;
    for (const node of nodes) {
      const { role, editable, multiLine, label, name, value, passwordLength } = node;
      if (role !== 'textbox' || !editable || multiLine || passwordLength !== undefined) continue;
      if (!captionOfPassword.test(label || name) && !known.some((old) => isSame(old, node, nodes))) continue;
      this.isShowing ||= Boolean(value);
      Object.assign(node, { value: undefined, passwordLength: Array.from(value ?? '').length });
    }
    return nodes.flatMap(({ ref, name, box, passwordLength }) =>
      passwordLength === undefined ? [] : { ref, name, box },
    );
  }
}
