// Reads many small pictures in one run of the OCR engine, and each only once.
import { createHash } from 'node:crypto';
import { intersection, type Rect, wholeOf } from '../../base/geometry.ts';
import type { Frame } from '../screen/frame.ts';
import { readPhrases, type Word } from '../vision/ocr.ts';
import type { Patch } from './uncharted.ts';

/** Wide enough that two pictures never make one phrase. */
const gap = { x: 60, y: 12 };
const leastSheetWidth = 800;
const keptReadings = 2000;

/** Each picture's phrases, measured from its own corner. */
async function readTogether(pictures: Frame[]): Promise<Word[][]> {
  const width = Math.max(leastSheetWidth, ...pictures.map((picture) => picture.width));
  let [x, y, height] = [0, 0, 0];
  const placed = pictures.map((picture): Frame & Rect => {
    if (x + picture.width > width) [x, y] = [0, height + gap.y];
    const place = { ...picture, x, y };
    x += picture.width + gap.x;
    height = Math.max(height, y + picture.height);
    return place;
  });
  const sheet = { width, height, rgb: Buffer.alloc(width * height * 3, 255) };
  for (const place of placed) {
    for (let row = 0, bytes = place.width * 3; row < place.height; row++)
      place.rgb.copy(sheet.rgb, ((place.y + row) * width + place.x) * 3, row * bytes, (row + 1) * bytes);
  }
  const phrases = await readPhrases(sheet, wholeOf(sheet));
  return placed.map((place) =>
    phrases
      .filter(({ box }) => intersection(box, place))
      .map(({ text, box }) => ({ text, box: { ...box, x: box.x - place.x, y: box.y - place.y } })),
  );
}

export class PatchReader {
  readonly #readings = new Map<string, Word[]>();

  /** Each phrase, with the whole of its line within its patch as the box. */
  async read(patches: Patch[]): Promise<Word[]> {
    const readings = this.#readings;
    if (readings.size > keptReadings) readings.clear();
    const keyed = patches.map((patch) => {
      const key = `${patch.picture.width} ${createHash('sha1').update(patch.picture.rgb).digest('hex')}`;
      return { ...patch, key, phrases: readings.get(key) };
    });
    const fresh = keyed.filter(({ phrases }) => !phrases);
    const read = fresh.length > 0 ? await readTogether(fresh.map(({ picture }) => picture)) : [];
    for (const [index, patch] of fresh.entries()) {
      patch.phrases = read[index] ?? [];
      readings.set(patch.key, patch.phrases);
    }
    return keyed.flatMap(({ box: patch, phrases = [] }) =>
      phrases.map(({ text, box }) => ({ text, box: { ...patch, y: patch.y + box.y, height: box.height } })),
    );
  }
}
