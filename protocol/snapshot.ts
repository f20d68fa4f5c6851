// The tree as a person or a client asks for it.
import { DeskhandError } from '../base/errors.ts';
import { likeliest } from '../base/suggest.ts';
import type { Computer } from './computer.ts';
import { whole } from './targets.ts';

/** Lines for an error about a window that is not there. */
export function windowHints(wanted: string, titles: string[]): string[] {
  const [alike] = likeliest(
    wanted,
    titles.flatMap((title) => [title, ...title.split(/ [-–—] /)]),
  );
  const isUnique = alike !== undefined && titles.filter((title) => title.includes(alike)).length === 1;
  return [
    ...(isUnique ? [`Did you mean: ${JSON.stringify(alike)}`] : []),
    `Windows: ${titles.map((title) => JSON.stringify(title)).join(', ') || 'none'}`,
  ];
}

/** `window` is a title, as in a flow. `scale` is for a client that sees the screen at another size. */
export async function readSnapshot(
  computer: Pick<Computer, 'query'>,
  { window, boxes, scale = 1 }: { window?: string; boxes?: boolean; scale?: number },
): Promise<string> {
  const tree = await computer.query('snapshot', {
    refs: true,
    window: window === undefined ? undefined : whole(window),
    boxScale: boxes ? scale : undefined,
  });
  if (tree || window === undefined) return tree;
  const titles = (await computer.query('windows', {})).map(({ title }) => title);
  const lines = [`No window is titled ${JSON.stringify(window)}.`, ...windowHints(window, titles)];
  throw new DeskhandError('not_found', lines.join('\n'));
}
