// Masks for frames that may never be shown. What the tree says is noted with the frame, mostly from the tree that a step
// has just read. Reading the pixels, which costs far more, waits until the picture is wanted.
import { contains, intersection, type Rect, wholeOf, without } from '../../base/geometry.ts';
import type { DesktopParts } from '../parts.ts';
import { differences, type Frame } from '../screen/frame.ts';
import type { Exposure } from '../screen/roll.ts';
import type { Snapshot, UiWindow } from '../tree/node.ts';
import type { SnapshotFacts } from '../tree/snapshot.ts';
import type { Masker, Survey } from './masker.ts';

/** `unread` is what shows of the windows whose apps were not asked, or did not answer. */
type Reading = Omit<SnapshotFacts, 'asked'> & { survey: Survey; unread: Rect[]; hasAny: boolean };

/** Beyond this many, a frame is not worth keeping. */
const maxBoxes = 2000;

function unreadIn({ windows, popups }: Snapshot, asked: number[]): Rect[] {
  const shown = windows.filter(({ minimized }) => !minimized);
  const isRead = ({ id, tree }: UiWindow): boolean => asked.includes(id) && tree !== 'not responding';
  const showing = (window: UiWindow, at: number): Rect[] =>
    shown.slice(0, at).reduce((parts, above) => parts.flatMap((part) => without(part, above.frame)), [window.frame]);
  const menus = shown.some((window) => window.active && !isRead(window)) ? popups : [];
  return [...shown.flatMap((window, at) => (isRead(window) ? [] : showing(window, at))), ...menus];
}

export class LaterMasks {
  readonly #parts: DesktopParts;
  readonly #masker: Masker;
  #reading: Reading | undefined;
  /** The frame before, whose masks hold wherever the pixels are still the same. */
  #last: { frame: Frame; survey: Survey; declared: string } | undefined;

  static async open(parts: DesktopParts, masker: Masker): Promise<LaterMasks> {
    const masks = new LaterMasks(parts, masker);
    (await parts.machine.tree()).watchers.add((snapshot, { asked, ...facts }) => {
      const unread = unreadIn(snapshot, asked);
      masks.#reading = { ...facts, survey: masker.survey(snapshot), unread, hasAny: asked.length > 0 };
    });
    return masks;
  }

  private constructor(parts: DesktopParts, masker: Masker) {
    this.#parts = parts;
    this.#masker = masker;
  }

  async expose(isAiming: boolean): Promise<Exposure | undefined> {
    const { machine, gate } = this.#parts;
    await machine.mirror.refresh();
    if (!isAiming && !gate.isBehind && this.#current()?.unread.length !== 0) await (await machine.tree()).snapshot();
    const frame = await machine.mirror.frame();
    const declared = machine.secrets.declared.join();
    const reading = this.#current();
    if (isAiming && !this.#reading?.hasAny) return undefined;
    const last = this.#last?.declared === declared ? this.#last : undefined;
    const own = reading?.survey ?? last?.survey;
    if (!own) return undefined;
    const doubted = reading?.unread ?? [wholeOf(frame)];
    const suspects = last && doubted.length > 0 ? [...last.survey.boxes, ...changesOf(last.frame, frame)] : doubted;
    const boxes = [
      ...(reading ? [...own.boxes, ...this.#masker.typedIn(frame), ...machine.settler.restless()] : []),
      ...suspects.flatMap((box) => doubted.flatMap((area) => intersection(box, area) ?? [])),
    ];
    if (boxes.length > maxBoxes) return undefined;
    const survey = { ...own, boxes: outermost(boxes) };
    this.#last = { frame, survey, declared };
    return { frame, mask: this.#maskBy(survey, declared) };
  }

  /** Apart from `expose`, so that it does not hold on to the frame. */
  #maskBy(survey: Survey, declared: string): Exposure['mask'] {
    const { secrets } = this.#parts.machine;
    return async (frame) => (secrets.declared.join() === declared ? this.#masker.maskBy(survey, frame) : undefined);
  }

  /** The latest tree, if it is that of the pixels. After quick input, either may be ahead of the other. */
  #current(): Reading | undefined {
    const { machine, gate } = this.#parts;
    const reading = this.#reading;
    if (!reading || gate.isBehind || reading.secrets !== machine.secrets.names.join()) return undefined;
    const ageMs = performance.now() - reading.startedAt;
    return machine.settler.noNewsMs >= ageMs && machine.settler.sinceInputMs >= ageMs ? reading : undefined;
  }
}

const changesOf = (before: Frame, after: Frame): Rect[] =>
  before === after ? [] : differences(before.rgb, after.rgb, after.width);

function outermost(boxes: Rect[]): Rect[] {
  const kept: Rect[] = [];
  for (const box of boxes) if (!kept.some((other) => contains(other, box))) kept.push(box);
  return kept;
}
