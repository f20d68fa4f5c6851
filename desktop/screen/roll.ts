// Frames that are kept in case somebody asks for them later. Only then are they masked and encoded.
import { zstdCompressSync, zstdDecompressSync } from 'node:zlib';
import type { Picture } from '../../protocol/computer.ts';
import { keptFrames } from '../../protocol/queries.ts';
import type { Control } from '../control.ts';
import { type Frame, tileSize, toPicture } from './frame.ts';
import type { Mirror } from './mirror.ts';

/** A frame, and what paints over its secrets. That gives nothing if it cannot tell where they are. */
export type Exposure = { frame: Frame; mask: (frame: Frame) => Promise<Frame | undefined> };

/** Nothing where there are no secrets. `expose` gives nothing if no frame of this moment could be masked. */
export type Darkroom = () => Promise<{ expose(isAiming: boolean): Promise<Exposure | undefined> }> | undefined;

/** `bands` are rows of pixels, packed. Those that have not changed are shared with the frame before, and are not in `bytes`. */
type Kept = { width: number; height: number; bands: Uint8Array[]; bytes: number; mask: Exposure['mask'] };

export class Roll {
  readonly #mirror: Mirror;
  readonly #control: Control;
  readonly #darkroom: Darkroom;
  /** Oldest first. */
  readonly #kept = new Map<number, Kept>();
  #bytes = 0;
  #lastId = 0;
  #last: { frame: Frame; bands: Uint8Array[] } | undefined;

  constructor(mirror: Mirror, control: Control, darkroom: Darkroom) {
    this.#mirror = mirror;
    this.#control = control;
    this.#darkroom = darkroom;
  }

  /** Keeps the screen as it is, settled or not, and gives the frame's id. With `isAiming` an input waits, so no tree is read. */
  async keep(isAiming: boolean): Promise<number | undefined> {
    const { epoch } = this.#control;
    const exposure = await this.#expose(isAiming);
    if (!exposure || this.#control.holder === 'human' || this.#control.epoch !== epoch) return undefined;
    const { frame, mask } = exposure;
    const kept = { width: frame.width, height: frame.height, ...this.#pack(frame), mask };
    this.#kept.set(++this.#lastId, kept);
    this.#bytes += kept.bytes;
    for (const oldest of this.#kept.keys()) {
      if (this.#kept.size <= keptFrames.count && this.#bytes <= keptFrames.megabytes * 2 ** 20) break;
      this.drop([oldest]);
    }
    return this.#lastId;
  }

  drop(ids: number[]): void {
    for (const id of ids) {
      this.#bytes -= this.#kept.get(id)?.bytes ?? 0;
      this.#kept.delete(id);
    }
  }

  /** Nothing if the frame has made room for later ones, or is older than a secret. */
  async develop(id: number): Promise<Picture | undefined> {
    const kept = this.#kept.get(id);
    if (!kept) return undefined;
    const { width, height, bands } = kept;
    const masked = await kept.mask({
      width,
      height,
      rgb: Buffer.concat(bands.map((band) => zstdDecompressSync(band))),
    });
    return masked && toPicture(masked);
  }

  async #expose(isAiming: boolean): Promise<Exposure | undefined> {
    const darkroom = await this.#darkroom();
    if (darkroom) return darkroom.expose(isAiming);
    return { frame: await this.#mirror.frame(), mask: async (frame) => (this.#darkroom() ? undefined : frame) };
  }

  #pack(frame: Frame): Pick<Kept, 'bands' | 'bytes'> {
    const [last, bandBytes] = [this.#last, frame.width * 3 * tileSize];
    let bytes = 0;
    const bands = Array.from({ length: Math.ceil(frame.height / tileSize) }, (_, index) => {
      const rowsOf = ({ rgb }: Frame): Buffer => rgb.subarray(index * bandBytes, (index + 1) * bandBytes);
      const earlier = last?.bands[index];
      if (last && earlier && (last.frame === frame || rowsOf(last.frame).equals(rowsOf(frame)))) return earlier;
      // The copy lets go of the larger buffer that zlib wrote into.
      const packed = new Uint8Array(zstdCompressSync(rowsOf(frame)));
      bytes += packed.length;
      return packed;
    });
    this.#last = { frame, bands };
    return { bands, bytes };
  }
}
