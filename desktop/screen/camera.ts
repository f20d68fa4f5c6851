// The one way out for pixels.
import { DeskhandError } from '../../base/errors.ts';
import { contains, type Rect, wholeOf } from '../../base/geometry.ts';
import type { Picture } from '../../protocol/computer.ts';
import { type Frame, toPicture } from './frame.ts';
import type { Mirror } from './mirror.ts';

/** Gives the frame that may be shown in place of the real one, or throws to refuse. It must not change its input. */
export type FrameFilter = (frame: Frame) => Frame | Promise<Frame>;

export class Camera {
  readonly filters = new Set<FrameFilter>();
  readonly #mirror: Mirror;
  #latest: { frame: Frame; picture: Promise<Picture> } | undefined;

  constructor(mirror: Mirror) {
    this.#mirror = mirror;
  }

  async frame(): Promise<Frame> {
    let frame = await this.#mirror.frame();
    for (const filter of this.filters) frame = await filter(frame);
    return frame;
  }

  async capture(region?: Rect): Promise<Picture> {
    const frame = await this.frame();
    if (region) {
      if (contains(wholeOf(frame), region)) return toPicture(frame, region);
      const { x, y, width, height } = region;
      throw new DeskhandError(
        'off_screen',
        `The region ${width}x${height} at (${x}, ${y}) does not fit on the ${frame.width}x${frame.height} screen.`,
      );
    }
    if (this.#latest?.frame !== frame) this.#latest = { frame, picture: toPicture(frame) };
    return this.#latest.picture;
  }

  /** Starts encoding now. If the screen stays as it is, the next capture finds the work done. */
  prepare(): void {
    this.capture().catch(() => undefined);
  }
}
