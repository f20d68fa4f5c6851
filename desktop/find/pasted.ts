// What a paste is about to insert. A replay will not have it on its clipboard.
import type { InputContext, Pasted } from '../../protocol/context.ts';
import { isPasteItem } from '../../protocol/pasting.ts';
import { shownLimits } from '../../protocol/shown.ts';
import type { Secrets } from '../guard/secrets.ts';
import type { Clipboard } from '../x/clipboard.ts';

/** Nothing for a click that is on no Paste item. Where the text may be a password, it is left out. */
export async function readPasted(
  clipboard: Clipboard,
  secrets: Secrets,
  { points, focus, nearPassword, mayBeMasked, echoMark }: InputContext,
): Promise<Pasted | undefined> {
  if (points.length > 0 && !isPasteItem(points[0])) return undefined;
  const text = await clipboard.read().catch(() => '');
  const pieces = secrets.split(text);
  const mayBePassword = focus ? focus.passwordLength !== undefined || mayBeMasked : nearPassword;
  const isKept =
    pieces.every((piece) => 'secret' in piece) ||
    (!mayBePassword && echoMark === undefined && text.length <= shownLimits.characters);
  return { pieces: isKept && text ? pieces : undefined, isSentIn: text !== '' && clipboard.wasSentIn(text) };
}
