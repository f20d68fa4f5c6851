// The installed fonts, drawn letter by letter by FreeType, which is also what draws them for the apps.
// It is called in this process, as starting a program for each patch of text would cost far more than the drawing.
import { execa } from 'execa';
import koffi from 'koffi';
import type { Rect } from '../../../base/geometry.ts';

/** `x` and `y` are the corner of its picture, from the pen's place on the baseline. `cover` is from 0 to 1. */
export type Glyph = Rect & { letter: string; advance: number; cover: Float32Array };

/** FreeType's load flags: hinted up and down only, which is the desktop's default, then the ways of other apps. */
export const renderings = { slight: 0x1_0004, full: 0x4, unhinted: 0x6, jagged: 0x2_0004 } as const;
export type Rendering = keyof typeof renderings;

const [noScale, noBitmap] = [0x1, 0x8];
const longs = (count: number) => koffi.array('long', count, 'Array');
/** The leading members of FT_FaceRec and FT_GlyphSlotRec. */
const faceRecord = koffi.struct({
  before: longs(17),
  unitsPerEm: 'ushort',
  sizes: koffi.array('short', 7, 'Array'),
  slot: 'void *',
});
const slotRecord = koffi.struct({
  before: longs(6),
  metrics: longs(8),
  advances: longs(4),
  format: 'long',
  rows: 'uint',
  width: 'uint',
  pitch: 'int',
  buffer: 'void *',
  greys: 'ushort',
  mode: 'uchar',
  palette: 'void *',
  left: 'int',
  top: 'int',
});
type Slot = Record<'rows' | 'width' | 'pitch' | 'mode' | 'left' | 'top', number> &
  Record<'metrics' | 'advances', number[]> & { buffer: bigint };

function bind() {
  const library = koffi.load('libfreetype.so.6');
  const handle: [bigint?] = [undefined];
  library.func('int FT_Init_FreeType(_Out_ void **)')(handle);
  const open = library.func('int FT_New_Face(void *, str, long, _Out_ void **)');
  return {
    open(file: string, index: number): bigint | undefined {
      const face: [bigint?] = [undefined];
      return open(handle[0], file, index, face) === 0 ? face[0] : undefined;
    },
    indexOf: library.func('uint FT_Get_Char_Index(void *, ulong)') as (face: bigint, code: number) => number,
    resize: library.func('int FT_Set_Char_Size(void *, long, long, uint, uint)'),
    shift: library.func('void FT_Set_Transform(void *, void *, long *)'),
    load: library.func('int FT_Load_Glyph(void *, uint, int)') as (
      face: bigint,
      index: number,
      flags: number,
    ) => number,
  };
}

type FreeType = ReturnType<typeof bind>;

/** In ems. `x` and `y` are the corner of its ink, from the pen's place on the baseline. */
export type Outline = Rect & { advance: number };

export class Typeface {
  readonly name: string;
  readonly #freeType: FreeType;
  readonly #face: bigint;
  readonly #record: { unitsPerEm: number; slot: bigint };
  readonly #outlines = new Map<string, Outline | undefined>();
  #size = 0;

  constructor(freeType: FreeType, face: bigint, name: string) {
    this.name = name;
    this.#freeType = freeType;
    this.#face = face;
    this.#record = koffi.decode(face, faceRecord) as { unitsPerEm: number; slot: bigint };
  }

  /** Upright, and made for text. */
  get isPlain(): boolean {
    return rankOf(this.name) < 4 && !this.name.includes('Math');
  }

  get isCommon(): boolean {
    return rankOf(this.name) < 2;
  }

  #load(letter: string, flags: number, shift = 0): Slot | undefined {
    const index = this.#freeType.indexOf(this.#face, letter.codePointAt(0) ?? 0);
    this.#freeType.shift(this.#face, null, [Math.round(shift * 64), 0]);
    if (index === 0 || this.#freeType.load(this.#face, index, flags | noBitmap) !== 0) return undefined;
    return koffi.decode(this.#record.slot, slotRecord) as Slot;
  }

  outline(letter: string): Outline | undefined {
    if (this.#outlines.has(letter)) return this.#outlines.get(letter);
    const inEms = this.#load(letter, noScale)?.metrics.map((units) => units / this.#record.unitsPerEm);
    const [width = 0, height = 0, x = 0, top = 0, advance = 0] = inEms ?? [];
    return this.#outlines.set(letter, inEms && { x, y: -top, width, height, advance }).get(letter);
  }

  /** `size` is the em in pixels, and `shift` how far into a pixel the pen stands. */
  draw(letter: string, size: number, rendering: Rendering, shift = 0): Glyph | undefined {
    if (size !== this.#size) this.#freeType.resize(this.#face, 0, Math.round(size * 64), 72, 72);
    this.#size = size;
    const slot = this.#load(letter, renderings[rendering], shift);
    if (!slot) return undefined;
    const { rows: height, width, pitch, mode, left, top, advances } = slot;
    const bytes = height * width > 0 ? (koffi.decode(slot.buffer, 'uint8', height * pitch) as Uint8Array) : [];
    const cover = new Float32Array(width * height);
    for (let at = 0; at < cover.length; at++) {
      const [row, x] = [Math.floor(at / width) * pitch, at % width];
      cover[at] = mode === 1 ? ((bytes[row + (x >> 3)] ?? 0) >> (7 - (x & 7))) & 1 : (bytes[row + x] ?? 0) / 255;
    }
    return { letter, x: left, y: -top, width, height, cover, advance: (advances[2] ?? 0) / 64 };
  }
}

/** The desktop's own fonts come first, and slanted ones last. */
const rankOf = (name: string): number =>
  (/^(DejaVu|Liberation)/.test(name) ? 0 : /^(Nimbus|Noto|Cantarell)/.test(name) ? 2 : 4) +
  (/Italic|Oblique|Narrow|Condensed/.test(name) ? 5 : 0) +
  Number(name.includes('Bold'));

export async function loadTypefaces(): Promise<Typeface[]> {
  const freeType = bind();
  const format = String.raw`%{postscriptname}\t%{index}\t%{fontformat}\t%{file}\n`;
  const { stdout } = await execa('fc-list', ['--format', format, ':lang=en:outline=true'], { lines: true, cwd: '/' });
  // The same font may be installed in several formats, and fontconfig gives apps the OpenType one.
  const listed = stdout
    .map((line) => line.split('\t'))
    .sort((a, b) => Number(b[2] === 'Type 1') - Number(a[2] === 'Type 1'));
  return [
    ...new Map(listed.map(([name = '', index, , file = '']) => [name, { name, file, index: Number(index) }])).values(),
  ]
    .sort((a, b) => rankOf(a.name) - rankOf(b.name) || a.name.localeCompare(b.name))
    .flatMap(({ name, file, index }) => {
      const face = freeType.open(file, index);
      return face ? [new Typeface(freeType, face, name)] : [];
    });
}
