// A replay starts with an empty clipboard, so a paste of what the recording did not copy becomes typing.
import { copies, pastes } from '../../protocol/pasting.ts';
import { typedPasswordPrefix } from '../../protocol/secrets.ts';
import { isControl, isMenuItem, type Move } from './moves.ts';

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
    for (const move of all) {
      const { points, pasted } = move.before;
      this.#hasCopied ||= copies(move.action, points[0]);
      const isAsInReplay = pasted?.pieces?.length === 0 || (this.#hasCopied && !pasted?.isSentIn);
      if (!pastes(move.action, points[0]) || isAsInReplay) moves.push(move);
      else moves.push(...typing(move, (isControl(points[0]) && points[0].inPopup && takeOpening(moves)) || move));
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
