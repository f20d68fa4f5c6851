// Sliders that show their value above their knob, as those of Tk and GTK do. Others cannot be read back.
import { bottomOf, centreOf, contains, type Rect, union } from '../../../base/geometry.ts';
import { colourAt, distance, type Frame } from '../../screen/frame.ts';
import type { Control } from './control.ts';

const shortestTrack = 80;
const reach = 30;

/** The track is a level band of another colour below the number, with more of it below the number than at its ends. */
function trackUnder(frame: Frame, { box, phrases: [phrase] }: Control, region: Rect): Rect | undefined {
  const paper = phrase?.patch?.ground.colour;
  const isDrawn = (x: number, y: number): boolean =>
    paper !== undefined && contains(region, { x, y }) && distance(colourAt(frame, { x, y }) ?? paper, paper) > 4;
  const { x: middle } = centreOf(box);
  // The knob may have the window's colour.
  const endOf = (y: number, step: number): number => {
    let last = middle;
    for (let x = middle; Math.abs(x - middle) <= 20 || Math.abs(x - last) <= 3; x += step) if (isDrawn(x, y)) last = x;
    return last;
  };
  const rows = Array.from({ length: reach }, (_, row) => bottomOf(box) + 1 + row)
    .map((y) => ({ x: endOf(y, -1), y, width: endOf(y, 1) - endOf(y, -1) + 1, height: 1 }))
    .filter(({ width }) => width >= shortestTrack);
  const [band = []] = [...Map.groupBy(rows, ({ y }, index) => y - index).values()].filter(({ length }) => length >= 3);
  const track = band.length >= 3 && band.length <= 22 ? band.reduce(union) : undefined;
  const shades = (x: number): string => band.map(({ y }) => colourAt(frame, { x, y })).join();
  const hasKnob = track && [track.x + 6, track.x + track.width - 7].some((x) => shades(x) !== shades(middle));
  return hasKnob ? track : undefined;
}

export function withSliders(frame: Frame, controls: Control[], region: Rect): Control[] {
  const sliders = controls.flatMap((control): Control[] => {
    const isNumber =
      control.role === 'text' &&
      (control.phrases[0]?.patch?.ground.box.height ?? 0) > 2 * reach &&
      /^-?\d+([.,]\d+)?$/.test(control.phrases[0]?.text ?? '');
    const track = isNumber ? trackUnder(frame, control, region) : undefined;
    if (!track) return [];
    const box = union(track, { ...track, y: control.box.y });
    // Other words on it or beside the number make it a table's row, above a highlight or an edge.
    const isTaken = controls.some(
      (other) =>
        other !== control &&
        contains(box, centreOf(other.box)) &&
        other.phrases.some(({ isSure, text }) => isSure && text),
    );
    if (isTaken) return [];
    return [
      { role: 'slider', box, phrases: control.phrases, handle: { x: centreOf(control.box).x, y: centreOf(track).y } },
    ];
  });
  return [...controls.filter(({ box }) => !sliders.some((slider) => contains(slider.box, centreOf(box)))), ...sliders];
}
