// Runs an action that a guard has cut into pieces, and reports on it as one.
import type { Action } from '../../protocol/actions.ts';
import type { ActionResult } from '../../protocol/computer.ts';

/** `run` gives the result of a piece, or the smaller pieces that take its place. */
export async function runInPieces(
  whole: unknown,
  run: (piece: unknown) => Promise<ActionResult | Action[]>,
): Promise<ActionResult> {
  const first = await run(whole);
  if (!Array.isArray(first)) return first;
  let [done, sent] = [0, 0];
  for (let piece = first.shift(); piece; piece = first.shift()) {
    const result = await run(piece);
    if (Array.isArray(result)) first.unshift(...result);
    else if (result.error && done > 0) {
      const isText = piece.type === 'type';
      const before = isText ? `The first ${sent} characters were typed` : 'The first part of the action was sent';
      const error = { ...result.error, message: `${before}. Then: ${result.error.message}` };
      return { ...result, error, ...(isText && { sent: sent + (result.sent ?? 0) }) };
    } else if (result.status !== 'ok') return result;
    else {
      done++;
      if (piece.type === 'type') sent += Array.from(piece.text ?? '').length;
    }
  }
  return { status: 'ok' };
}
