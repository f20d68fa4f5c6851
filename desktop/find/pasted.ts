// What a paste is about to insert. A replay will not have it on its clipboard.
import type { InputContext, Pasted } from '../../protocol/context.ts';
import { isPasteItem } from '../../protocol/pasting.ts';
import { shownLimits } from '../../protocol/shown.ts';
import type { DesktopParts } from '../parts.ts';

/** Nothing for a click that is on no Paste item. Where the text may be a password, it is left out. */
export async function readPasted(
  { clipboard, machine: { secrets, x } }: Pick<DesktopParts, 'machine' | 'clipboard'>,
  { points, focus, nearPassword, mayBeMasked, echoMark }: InputContext,
): Promise<Pasted | undefined> {
  if (points.length > 0 && !isPasteItem(points[0])) return undefined;
  if ((await x.request('GetSelectionOwner', await x.atom('CLIPBOARD'))) === 0) return { pieces: [], isSentIn: false };
  const text = await clipboard.read().catch(() => '');
  const pieces = secrets.split(text);
  const mayBePassword = focus ? focus.passwordLength !== undefined || mayBeMasked : nearPassword;
  const isKept =
    pieces.every((piece) => 'secret' in piece) ||
    (!mayBePassword && echoMark === undefined && text.length <= shownLimits.characters);
  return { pieces: isKept && text ? pieces : undefined, isSentIn: text !== '' && clipboard.wasSentIn(text) };
}
