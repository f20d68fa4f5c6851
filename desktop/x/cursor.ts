// The pointer's shape, which apps change over text that can be selected.
import type { CursorImage, XConnection } from './connection.ts';

/** A text cursor is tall and narrow, and points with its middle. An arrow or a hand points with its top. */
export async function isTextCursor(x: XConnection): Promise<boolean> {
  const fixes = await x.extension('fixes');
  const { width, xhot, yhot, cursorImage } = await x.reply<CursorImage>((done) => fixes.GetCursorImage(done));
  const [columns, rows]: [number[], number[]] = [[], []];
  for (let pixel = 0; pixel < cursorImage.length / 4; pixel++) {
    if ((cursorImage[pixel * 4 + 3] ?? 0) < 128) continue;
    columns.push((pixel % width) - xhot);
    rows.push(Math.floor(pixel / width) - yhot);
  }
  const [left, right, top, bottom] = [Math.min(...columns), Math.max(...columns), Math.min(...rows), Math.max(...rows)];
  return right - left <= (bottom - top) * 0.62 && Math.abs(left + right) <= 3 && Math.abs(top + bottom) <= 5;
}
