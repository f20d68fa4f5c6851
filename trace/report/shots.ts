// A screenshot, with what an action aimed at drawn over it in the screen's own pixels.
import type { Point, Size } from '../../base/geometry.ts';
import { type HtmlContent, type Html, html } from './html.ts';
import type { RecordedAction } from './lines.ts';

const pointerActions = new Set(['click', 'move', 'mouse_down', 'mouse_up', 'scroll']);

const line = (points: Point[]): Html =>
  html`<polyline points="${points.map(({ x, y }) => `${Math.round(x)},${Math.round(y)}`).join(' ')}"/>`;

const ring = ({ x, y }: Point, radius: number): Html => html`<circle cx="${x}" cy="${y}" r="${radius}"/>`;

const away = ({ x, y }: Point, angle: number, by: number): Point => ({
  x: x + by * Math.cos(angle),
  y: y + by * Math.sin(angle),
});

function arrow(path: Point[], radius: number): HtmlContent {
  const tip = path.at(-1);
  const from = path.findLast(({ x, y }) => x !== tip?.x || y !== tip.y);
  if (!tip || !from) return undefined;
  const back = Math.atan2(from.y - tip.y, from.x - tip.x);
  return [line(path), line([away(tip, back - 0.5, radius), tip, away(tip, back + 0.5, radius)])];
}

/** `pointer` stands in for an action that names no spot of its own. */
export function aimMarks(action: RecordedAction, screen: Size, pointer?: Point): Html | undefined {
  const { type, x, y, dx = 0, dy = 0, path = [], region } = action;
  const radius = Math.round(screen.width / 55);
  if (region) return html`<rect x="${region.x}" y="${region.y}" width="${region.width}" height="${region.height}"/>`;
  if (path[0]) return html`${ring(path[0], radius)}${arrow(path, radius)}`;
  const spot = x !== undefined && y !== undefined ? { x, y } : pointer;
  if (!spot || !pointerActions.has(type)) return undefined;
  const way = [1, 4].map((radii) => away(spot, Math.atan2(dy, dx), radii * radius));
  return html`${ring(spot, radius)}${(dx !== 0 || dy !== 0) && arrow(way, radius)}`;
}

/** `path` must have passed the trace's schema. The picture loads only when it nears the window. */
export function shot(path: string, { width, height }: Size, alt: string, marks?: HtmlContent): Html {
  const overlay =
    marks &&
    html`<svg viewBox="0 0 ${width} ${height}" aria-hidden="true"><g class="halo">${marks}</g><g class="mark">${marks}</g></svg>`;
  return html`<span class="shot"><img loading="lazy" src="${path}" width="${width}" height="${height}" alt="${alt}">${overlay}</span>`;
}

export function figure(caption: string, path: string | undefined, size: Size, marks?: HtmlContent): Html {
  const picture = path
    ? html`<a href="${path}">${shot(path, size, `${caption}: open the screenshot at full size`, marks)}</a>`
    : html`<span class="absent">No screenshot was recorded</span>`;
  return html`<figure><figcaption class="muted">${caption}</figcaption>${picture}</figure>`;
}
