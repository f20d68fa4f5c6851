// Paints over secrets in every picture that leaves the desktop.
import { grow, intersection, type Rect, union, wholeOf } from '../../base/geometry.ts';

import { editsBetween } from '../../base/suggest.ts';
import type { Machine } from '../machine.ts';
import { crop, differences, type Frame } from '../screen/frame.ts';
import { descendants, type Snapshot, type UiWindow } from '../tree/node.ts';
import { linesOf } from '../vision/layout/rows.ts';
import type { Word } from '../vision/text/phrases.ts';
import { type Chart, chartOf, unchartedIn } from './uncharted.ts';

const paint = 0x55;
/** OCR misreads a random string here and there, so this share of its characters may be wrong. */
const misreadShare = 0.34;
const leastPart = 8;
const attempts = 3;
/** What has not been read by then is withheld. */
const limitMs = 5000;

type Reading = { words: Word[]; unread: Rect[]; rough: Rect[] };

/** All that masking needs of a tree. `boxes` are painted over, `areas` are read whole, and in `told` a secret has been. */
export type Survey = { boxes: Rect[]; areas: Rect[]; told: Rect[]; chart: Chart };

/** Where a tree has shown a secret. */
type Told = { window: Pick<UiWindow, 'id' | 'name'>; box: Rect };

const isOpenIn = ({ windows }: Snapshot, { window }: Told): boolean =>
  windows.some(({ id, name }) => window.id === id && window.name === name);

const areasOf = ({ tree, view, unread }: UiWindow): Rect[] => (tree === 'not responding' && view ? [view] : unread);

function paintedOver(frame: Frame, boxes: Rect[]): Frame {
  if (boxes.length === 0) return frame;
  const rgb = Buffer.from(frame.rgb);
  for (const { x, y, width, height } of boxes.flatMap((box) => intersection(box, wholeOf(frame)) ?? [])) {
    for (let row = y; row < y + height; row++)
      rgb.fill(paint, (row * frame.width + x) * 3, (row * frame.width + x + width) * 3);
  }
  return { ...frame, rgb };
}

const alike = (text: string): string =>
  text
    .toLowerCase()
    .replaceAll(/\s/g, '')
    .replaceAll(/[il|!]/g, '1')
    .replaceAll('o', '0')
    .replaceAll('s', '5');

export class Masker {
  readonly #machine: Machine;
  /** What typing a secret drew, for as long as it stays on the screen. This does not rest on OCR. */
  #typed: { box: Rect; pixels: Buffer; drawn: number[] }[] = [];
  /** By window. One that stops answering keeps those that it had. */
  #lastMasks = new Map<number, Rect[]>();
  #told: Told[] = [];

  #latest: { frame: Frame; secrets: string; masked: Promise<Frame> } | undefined;

  constructor(machine: Machine) {
    this.#machine = machine;
  }

  noteTyping(before: Frame, after: Frame): void {
    const boxes = differences(before.rgb, after.rgb, after.width);
    if (boxes.length === 0) return;
    const box = boxes.reduce(union);
    const [was, pixels] = [crop(before, box).rgb, crop(after, box).rgb];
    this.#typed.push({
      box,
      pixels,
      drawn: pixels
        .keys()
        .filter((at) => pixels[at] !== was[at])
        .toArray(),
    });
    this.#latest = undefined;
  }

  mask(frame: Frame): Promise<Frame> {
    const secrets = this.#machine.secrets.names.join();
    if (secrets === '') return Promise.resolve(frame);
    if (this.#latest?.frame !== frame || this.#latest.secrets !== secrets) {
      const latest = { frame, secrets, masked: this.#mask(frame) };
      latest.masked.catch(() => this.#latest === latest && (this.#latest = undefined));
      this.#latest = latest;
    }
    return this.#latest.masked;
  }

  /** The tree is read after the pixels. If they change meanwhile, newer pixels get the masks of every look. */
  async #mask(first: Frame): Promise<Frame> {
    let frame = first;
    const boxes: Rect[] = [];
    const deadline = performance.now() + limitMs;
    for (let attempt = 1; ; attempt++) {
      boxes.push(...(await this.#find(frame, deadline)));
      const now = await this.#machine.mirror.frame();
      if (now === frame || attempt === attempts || performance.now() > deadline) break;
      frame = now;
    }
    // What has been read is kept, so the next picture of this frame gets further.
    if (performance.now() > deadline) this.#latest = undefined;
    return paintedOver(frame, boxes);
  }

  survey(snapshot: Snapshot): Survey {
    const shown = snapshot.windows.filter(({ minimized }) => !minimized);
    this.#noteTold(
      snapshot,
      this.#told.filter((told) => isOpenIn(snapshot, told)),
    );
    return {
      boxes: [...shown.flatMap((window) => this.#byTree(window)), ...this.#panelOf(snapshot)],
      areas: shown.flatMap(areasOf),
      told: this.#told.map(({ box }) => box),
      chart: chartOf(snapshot),
    };
  }

  /** Masks a frame of an earlier moment, by the survey of that moment. */
  async maskBy({ boxes, areas, told, chart }: Survey, frame: Frame): Promise<Frame> {
    const deadline = performance.now() + limitMs;
    const read = await this.#byOcr(frame, areas, deadline);
    const { found, isWritten } = await this.#readUncharted(chart, frame, deadline);
    return paintedOver(frame, [...boxes, ...read, ...found, ...told.filter(isWritten)]);
  }

  /** What typing a secret has drawn, and this frame still shows. */
  typedIn(frame: Frame): Rect[] {
    this.#typed = this.#typed.filter(({ box, pixels, drawn }) => {
      const { rgb } = crop(frame, box);
      return drawn.filter((at) => rgb[at] === pixels[at]).length > drawn.length / 2;
    });
    return this.#typed.map(({ box }) => grow(box, 2));
  }

  async #find(frame: Frame, deadline: number): Promise<Rect[]> {
    const snapshot = await (await this.#machine.tree()).snapshot();
    const masks = new Map<number, Rect[]>();
    for (const window of snapshot.windows.filter(({ minimized }) => !minimized)) {
      const isSilent = window.tree === 'not responding';
      const read = await this.#byOcr(frame, areasOf(window), deadline);
      masks.set(window.id, [
        ...this.#byTree(window),
        ...read,
        ...(isSilent ? (this.#lastMasks.get(window.id) ?? []) : []),
      ]);
    }
    this.#lastMasks = masks;
    const typed = this.typedIn(frame);
    const uncharted = await this.#inUncharted(snapshot, frame, deadline);
    return [...[...masks.values()].flat(), ...uncharted, ...this.#panelOf(snapshot), ...typed];
  }

  /** A title shows in the panel too. */
  #panelOf({ windows, docks }: Snapshot): Rect[] {
    return windows.some(({ name }) => this.#names(name)) ? docks : [];
  }

  /** A snapshot has each value replaced by its name already. */
  #names(text = ''): boolean {
    return text.includes('${') && this.#machine.secrets.names.some((name) => text.includes(`\${${name}}`));
  }

  #byTree(window: UiWindow): Rect[] {
    const shown = [...descendants(window)].filter(({ name, value }) => this.#names(name) || this.#names(value));
    const titleBar = this.#names(window.name)
      ? [{ ...window.frame, height: Math.max(window.box.y - window.frame.y, 0) || 48 }]
      : [];
    // A cell's text runs on over its empty neighbours.
    const extent = ({ role, view }: (typeof shown)[number]): Rect[] =>
      !view ? [] : [role === 'cell' ? { ...view, x: window.box.x, width: window.box.width } : grow(view, 2)];
    return [...shown.flatMap(extent), ...titleBar];
  }

  async #read(frame: Frame, region: Rect, deadline: number, isWanted?: (box: Rect) => boolean): Promise<Reading> {
    const { reader } = await this.#machine.sight();
    const page = await reader.read(frame, region, { deadline, isWanted });
    const [area] = page.rough.length > 0 ? [page.rough.reduce(union)] : [];
    const inPictures = area && (await reader.readPicture(frame, area, deadline - performance.now()));
    const phrases = [...page.phrases.filter(({ text }) => text !== ''), ...(inPictures ?? [])];
    // A wide space, or a change of colour, may cut a secret into several phrases.
    const words = linesOf(phrases).flatMap((line) =>
      line.flatMap((phrase, index) => {
        const next = line[index + 1];
        const isCut = next && next.box.x - phrase.box.x - phrase.box.width < 3 * next.box.height;
        return isCut ? [phrase, { text: phrase.text + next.text, box: union(phrase.box, next.box) }] : [phrase];
      }),
    );
    return { words, rough: page.rough, unread: [...page.unread, ...(inPictures ? [] : page.rough)] };
  }

  async #byOcr(frame: Frame, areas: Rect[], deadline: number): Promise<Rect[]> {
    const boxes: Rect[] = [];
    for (const region of areas) {
      const { words, unread } = await this.#read(frame, region, deadline);
      // The rest of the line goes too, as a misread part may have been taken for other words.
      for (const { text, box } of words)
        if (this.#readsLikeSecret(text)) boxes.push({ ...grow(box, 2), x: region.x, width: region.width });
      boxes.push(...unread);
    }
    return boxes;
  }

  /** What the tree has stopped telling stays covered while there is writing in its place, whether OCR reads it or not. */
  async #inUncharted(snapshot: Snapshot, frame: Frame, deadline: number): Promise<Rect[]> {
    const { found, isWritten } = await this.#readUncharted(chartOf(snapshot), frame, deadline);
    const left = this.#told.filter((told) => isOpenIn(snapshot, told) && isWritten(told.box));
    this.#noteTold(snapshot, left);
    return [...left.map(({ box }) => box), ...found];
  }

  async #readUncharted(chart: Chart, frame: Frame, deadline: number) {
    const { words, unread, rough } = await this.#read(frame, wholeOf(frame), deadline, unchartedIn(chart, frame));
    const writing = [...words.map(({ box }) => box), ...rough];
    const read = words.filter(({ text }) => this.#readsLikeSecret(text));
    return {
      found: [...read.map(({ box }) => grow(box, 5)), ...unread],
      isWritten: (place: Rect): boolean => writing.some((box) => intersection(box, place)),
    };
  }

  #noteTold({ windows }: Snapshot, earlier: Told[]): void {
    const told = windows.flatMap((window) =>
      this.#byTree(window).map((box) => ({ window: { id: window.id, name: window.name }, box })),
    );
    this.#told = [...new Map([...earlier, ...told].map((each) => [JSON.stringify(each.box), each])).values()];
  }

  #readsLikeSecret(text: string): boolean {
    const [{ secrets }, read] = [this.#machine, alike(text)];
    return secrets.names
      .map((name) => alike(secrets.valueOf(name)))
      .some((value) => {
        const start = value.slice(0, 24);
        // A long one may be broken over lines, or scrolled in its field.
        const showsPart =
          value.length >= 2 * leastPart &&
          Array.from(read.slice(leastPart - 1)).some((_, at) => value.includes(read.slice(at, at + leastPart)));
        return (
          showsPart || editsBetween(start, read, { anywhere: true }) <= Math.floor((start.length - 2) * misreadShare)
        );
      });
  }
}
