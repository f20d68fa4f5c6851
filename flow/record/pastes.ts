// A replay starts with an empty clipboard, so a paste of what the recording did not copy becomes typing.
// So does a paste of a whole text on the screen: for another record, the copy may take a part of it, or nothing.
import { copies, pastes } from '../../protocol/pasting.ts';
import { typedPasswordPrefix } from '../../protocol/secrets.ts';
import type { ShownText } from '../../protocol/shown.ts';
import { isControl, isMenuItem, type Move } from './moves.ts';
import { presses } from './rule.ts';

const selectingKeys = ['ctrl+a', 'Home', 'End', 'shift+Home', 'shift+End'];

const isInPopup = ({ before: { points } }: Move): boolean => isControl(points[0]) && points[0].inPopup === true;

/** Takes the moves that opened a menu off the end. A right click stays as a click if it gave its field the focus. */
function takeOpening(moves: Move[]): Move | undefined {
  let opening: Move | undefined;
  for (let last = moves.at(-1); last && (last.action.type === 'move' || isMenuItem(last.before.points[0])); ) {
    opening = moves.pop();
    const [item] = last.before.points;
    if (last.action.type === 'click' && isControl(item) && !item.inPopup) return opening;
    last = moves.at(-1);
  }
  const last = moves.at(-1);
  if (last?.action.type !== 'click' || last.action.button !== 'right') return opening;
  moves.pop();
  const [field] = last.before.points;
  if (!isControl(field) || field.ref === last.before.focus?.ref) return last;
  moves.push({ ...last, action: { ...last.action, button: 'left' } });
  return { ...last, before: { ...last.before, focus: field } };
}

/** The text that a paste brings into a field, if that showed as a whole and the copy left it there. */
function sourceOf({ before: { pasted, focus } }: Move, copy: Move): ShownText | undefined {
  const [piece, ...more] = pasted?.pieces ?? [];
  if (!piece || !('text' in piece) || more.length > 0 || focus?.inRow?.inSheet) return undefined;
  if (!focus?.editable && !focus?.inPopup) return undefined;
  const holders = (copy.before.shown ?? []).filter(
    ({ ref, text }) => text === piece.text && copy.after.shown?.some((now) => now.ref === ref && now.text === text),
  );
  return holders.find(({ ref }) => ref === copy.before.focus?.ref) ?? holders[0];
}

/** A click in a list or on a link does more than select words. */
function selects(move: Move | undefined, { ref, role, inList }: ShownText): boolean {
  if (!move || inList || role === 'link') return false;
  const [pointed] = move.before.points;
  if (move.action.type === 'click' || move.action.type === 'drag') return isControl(pointed) && pointed.ref === ref;
  return presses(selectingKeys, move) && move.before.focus?.ref === ref;
}

/** Takes a copy out. What selected its text goes too, unless a key follows, which may need the selection or the focus. */
function dropCopy(moves: Move[], copy: Move, source: ShownText): void {
  const [, ...later] = moves.splice(moves.indexOf(copy));
  if (isInPopup(copy)) takeOpening(moves);
  if (later[0]?.action.type === 'click') while (selects(moves.at(-1), source)) moves.pop();
  moves.push(...later);
}

export class Pastes {
  #hasCopied: boolean;

  /** With `hasCopied`, earlier steps may have filled the clipboard. */
  constructor(hasCopied: boolean) {
    this.#hasCopied = hasCopied;
  }

  /** A person who is asked to do a part may copy something there too. */
  allowForCopy(): void {
    this.#hasCopied = true;
  }

  asTyping(all: Move[]): Move[] {
    const moves: Move[] = [];
    let unpasted: Move | undefined;
    for (const move of all) {
      const { points, pasted } = move.before;
      if (copies(move.action, points[0])) [this.#hasCopied, unpasted] = [true, move];
      if (!pastes(move.action, points[0]) || pasted?.pieces?.length === 0) {
        moves.push(move);
        continue;
      }
      const source = unpasted && !pasted?.isSentIn && sourceOf(move, unpasted);
      if (unpasted && source) {
        dropCopy(moves, unpasted, source);
        this.#hasCopied = false;
      }
      unpasted = undefined;
      if (this.#hasCopied && !pasted?.isSentIn) moves.push({ ...move, pastesCopy: true });
      else moves.push(...typing(move, (isInPopup(move) && takeOpening(moves)) || move));
    }
    return moves;
  }
}

function typing(paste: Move, opening: Move): Move[] {
  const before = { ...opening.before, points: [] };
  const { focus } = before;
  const { pieces } = paste.before.pasted ?? {};
  // A menu has the focus while it is open, so its field is not the one that was watched.
  const watched = paste === opening || paste.after.focus?.ref !== focus?.ref ? paste.after.watched : paste.after.focus;
  const move = { before, after: { ...paste.after, watched } };
  if (!pieces && (focus?.passwordLength ?? watched?.passwordLength) !== undefined)
    return [{ ...move, action: { type: 'type', secret: `${typedPasswordPrefix}${focus?.ref}` } }];
  // Outside a text, these would be keys that leave the field.
  const hasBreaks = pieces?.some((piece) => 'text' in piece && /[\t\r\n]/.test(piece.text));
  if (!pieces || (hasBreaks && !focus?.multiLine)) return [{ ...move, action: paste.action, isUnknownPaste: true }];
  return pieces.map((piece) => ({ ...move, action: { type: 'type', ...piece } }));
}
