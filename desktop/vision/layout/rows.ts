// Rows, as they show in pixels.
import { bottomOf, centreOf, grow, intersection, type Rect, rightOf, union } from '../../../base/geometry.ts';
import type { Control } from './control.ts';
import { pitchOf } from './lines.ts';
import type { Phrase } from '../text/phrases.ts';

const leastRows = 6;
const edges = [({ x }: Rect): number => x, rightOf, (box: Rect): number => centreOf(box).x];

export function linesOf<Each extends { box: Rect }>(all: Each[]): Each[][] {
  const lines: Each[][] = [];
  for (const each of all.toSorted((a, b) => centreOf(a.box).y - centreOf(b.box).y)) {
    const line = lines.at(-1);
    if (line?.some(({ box }) => centreOf(each.box).y < bottomOf(box))) line.push(each);
    else lines.push([each]);
  }
  return lines.map((line) => line.sort((a, b) => a.box.x - b.box.x));
}

/** `pitch` is the distance from one row to the next. */
type Column = { cells: Phrase[]; pitch: number };

const baselineOf = ({ patch, box }: Phrase): number => patch?.baseline ?? bottomOf(box);

function evenColumns(texts: Phrase[]): Column[] {
  const columns: Column[] = [];
  for (const text of texts.toSorted((a, b) => baselineOf(a) - baselineOf(b))) {
    const goesOn = ({ cells, pitch }: Column): boolean => {
      const last = cells.at(-1) ?? text;
      const step = baselineOf(text) - baselineOf(last);
      const isAligned = edges.some((edge) => Math.abs(edge(last.box) - edge(text.box)) <= 2);
      return (
        isAligned &&
        (pitch ? [1, 2].some((rows) => Math.abs(step - rows * pitch) <= 1) : step > 0 && step < 6 * text.box.height)
      );
    };
    const column = columns.findLast(goesOn);
    if (column) column.pitch ||= baselineOf(text) - baselineOf(column.cells[0] ?? text);
    column?.cells.push(text);
    // A heading may stand further off, and then the row below it is the first.
    if (!column || column.cells.length === 2) columns.unshift({ cells: [text], pitch: 0 });
  }
  return columns.filter(({ cells }) => cells.length >= leastRows);
}

/** The wheel over a terminal would bring back what has been cleared away. */
function isTerminal({ cells }: Column, region: Rect): boolean {
  const patches = cells.flatMap(({ patch }) => patch ?? []);
  return (
    patches.some(({ ground }) => ground.box.height >= region.height * 0.95) &&
    patches.filter(pitchOf).length > patches.length / 2
  );
}

/** The areas where even rows run down to the lower edge of a window. These may go on out of view, with or without an outline. */
export function rowsToEdge(controls: Control[], region: Rect): Rect[] {
  const areas: (Column & { box: Rect })[] = [];
  const reachesEdge = ({ cells, pitch }: Column): boolean => {
    const last = cells.at(-1);
    const ground = last?.patch?.ground.box;
    // A highlighted row cuts the ground into pieces of one width.
    const pieces = new Set(
      cells.flatMap(({ patch }) => (patch && patch.ground.box.width === ground?.width ? patch.ground.box : [])),
    );
    const isTall = ground && [...pieces].reduce(union).height > 3 * pitch;
    const edge = isTall ? bottomOf(ground) : bottomOf(region);
    return last !== undefined && edge - baselineOf(last) < Math.min(2.7 * pitch, 64);
  };
  const texts = controls.flatMap(({ role, phrases }) => (role === 'text' ? phrases : []));
  const columns = evenColumns(texts);
  for (const column of columns.filter((each) => reachesEdge(each) && !isTerminal(each, region))) {
    const { cells, pitch } = column;
    const ink = cells.map((cell) => cell.box).reduce(union);
    const pad = Math.round(pitch / 4);
    const box = intersection({ ...grow(ink, pad), height: ink.height + pad + pitch }, region) ?? ink;
    const table = areas.find(
      (other) =>
        other.pitch === pitch && Math.abs(other.box.y - box.y) <= 3 && Math.abs(other.cells.length - cells.length) <= 1,
    );
    if (table) table.box = union(table.box, box);
    else if (!areas.some((other) => intersection(other.box, ink))) areas.push({ ...column, box });
  }
  // Boxes to tick and fields that repeat in each row are a part of it.
  return areas.map(({ box, cells }) => {
    const level = controls.filter(
      ({ role, box: own }) =>
        role !== 'text' && role !== 'listbox' && own.y >= box.y - 4 && centreOf(own).y < bottomOf(box),
    );
    const repeated = [...Map.groupBy(level, (control) => control.box.x >> 2).values()].filter(
      ({ length }) => length >= cells.length - 2,
    );
    return repeated.flat().reduce((all, control) => union(all, control.box), box);
  });
}
