// Reads text from pixels: patch by patch, and each patch only once.
import { hash } from 'node:crypto';
import { setImmediate } from 'node:timers/promises';
import { contains, grow, type Rect } from '../../../base/geometry.ts';
import { crop, type Frame } from '../../screen/frame.ts';
import { findGrounds } from '../layout/grounds.ts';
import { findPatches, type Patch, splitArrows } from '../layout/lines.ts';
import { withLostLetters } from '../layout/margins.ts';
import { Fonts } from './fonts.ts';
import { bulletsIn, cleaned, formsOf } from './forms.ts';
import { agreedOn, guess, guessAgain } from './guess.ts';
import { extentOf, type Ink, inkOf } from './ink.ts';
import { groupWords, type Page, type Phrase, phrasesOf, type Verdict } from './phrases.ts';
import { type Spelling, textOf } from './redraw.ts';
import { inOneScript, type Letters, lettersOf, plainLetters } from './scripts.ts';
import { type Guess, Tesseract } from './tesseract.ts';
import { loadTypefaces, type Typeface } from './typefaces.ts';
import { Witness } from './witness.ts';

type Limits = { deadline?: number; isWanted?: (box: Rect) => boolean };
type Reading = Spelling & { confidence?: number; hasCaret?: boolean; verdict?: Promise<Verdict> };

const keptReadings = 20_000;
const keptPictures = 32;
/** A page of small print has 15,000. More is noise. */
const maxBlots = 40_000;
const pageLimitMs = 20_000;
const pictureLimitMs = 15_000;
/** How often a look searches in vain for a font that it does not know. */
const searches = 3;
const atOnce = 16;
/** Below this, a short reading is most likely of an icon. */
const leastConfidence = 55;

function keyOf({ width, cover }: Ink): string {
  const shades = Uint8Array.from(cover, (value) => value * 32);
  return `${width} ${hash('sha1', shades, 'base64')}`;
}

function remember<Value>(cache: Map<string, Value>, limit: number, key: string, value: Value): Value {
  if (cache.set(key, value).size > limit) cache.delete(cache.keys().next().value ?? '');
  return value;
}

/** A letter that touches a border has lost a part of itself to that. */
const isCut = (patch?: Patch): boolean => !patch || !contains(grow(patch.ground.box, -1), patch.box);

export class Reader {
  readonly #engine: Tesseract;
  readonly #fonts: Fonts;
  readonly #faces: Typeface[];
  readonly #letters: Letters;
  #witness: Witness | undefined;
  readonly #readings = new Map<string, Reading>();
  /** How often a search among the common fonts, or all, found none for text of some height. */
  readonly #futile = new Map<string, number>();
  readonly #pictures = new Map<string, Promise<Guess[] | undefined>>();
  readonly #pages = new WeakMap<Frame, Map<string, Page>>();

  /** `hidden` names fonts to do without, so as to read as where an app's fonts are not installed here. */
  static async open(language: string, dpi: number, hidden?: RegExp): Promise<Reader> {
    const [engine, faces] = await Promise.all([Tesseract.open(language), loadTypefaces()]);
    return new Reader(
      engine,
      faces.filter(({ name }) => !hidden?.test(name)),
      lettersOf(language),
      dpi,
    );
  }

  private constructor(engine: Tesseract, faces: Typeface[], letters: Letters, dpi: number) {
    this.#engine = engine;
    this.#faces = faces;
    this.#letters = letters;
    this.#fonts = new Fonts(faces, letters, dpi);
  }

  /** Why some of the language's text cannot be read. */
  get lack(): string | undefined {
    return this.#engine.lack?.message;
  }

  forget(): void {
    this.#readings.clear();
    this.#futile.clear();
    this.#fonts.forget();
  }

  /** `find` proves one form of the ink. */
  #prove(ink: Ink, find: (ink: Ink) => Spelling | undefined): Reading | undefined {
    for (const { ink: form, hasCaret, hides } of formsOf(ink)) {
      const spelling = extentOf(form) ? find(form) : { words: [], isProven: true };
      const texts =
        spelling &&
        inOneScript(
          spelling.words.map(({ text }) => text),
          this.#letters,
        );
      if (!spelling || !texts) continue;
      const words = spelling.words.map((word, index) => ({ ...word, text: texts[index] ?? '' }));
      return { ...spelling, words, hasCaret, isProven: spelling.isProven && !hides };
    }
    return undefined;
  }

  async #guess(ink: Ink): Promise<Reading> {
    if (ink.height <= 4) return { words: [], isProven: false };
    const { ink: form, hasCaret } = cleaned(ink);
    const { confidence, words } = await guess(this.#engine, form);
    const bullets = confidence < 80 && bulletsIn(form);
    if (bullets)
      return {
        words: [{ text: '•'.repeat(bullets), from: 0, to: ink.width }],
        isProven: false,
        hasCaret,
        confidence: 0,
      };
    const isIcon = confidence < leastConfidence && ink.width < 2 * ink.height;
    return { words: isIcon ? [] : words, isProven: false, hasCaret, confidence };
  }

  /** The longest go first, as they tell most about their font. */
  async #readAll(inks: Map<string, Ink>, deadline: number): Promise<Map<string, Reading>> {
    const done = new Map<string, Reading>();
    const keep = (key: string, reading: Reading): unknown =>
      done.set(key, remember(this.#readings, keptReadings, key, reading));
    const all = [...inks].sort(([, a], [, b]) => b.width - a.width);
    for (const [key] of all) {
      const known = this.#readings.get(key);
      if (known) keep(key, known);
    }
    const fresh = all.filter(([key]) => !done.has(key));
    for (let [tries, isNew] = [searches, true]; (isNew || done.size < all.length) && performance.now() < deadline; ) {
      // A font that has just been found may also prove what OCR has read before.
      for (const [index, [key, ink]] of isNew ? fresh.entries() : []) {
        if (done.has(key) && done.get(key)?.confidence === undefined) continue;
        const reading = ink.height > 4 && this.#prove(ink, (form) => this.#fonts.read(form));
        if (reading) keep(key, reading);
        if (index % atOnce === atOnce - 1) await setImmediate();
        if (performance.now() > deadline) break;
      }
      isNew = false;
      const next = fresh.filter(([key]) => !done.has(key)).slice(0, tries > 0 ? 1 : atOnce);
      for (const [key, ink, guessed] of await Promise.all(
        next.map(async (each) => [...each, await this.#guess(each[1])] as const),
      )) {
        const futile = this.#futile.get(`common ${ink.height}`) ?? 0;
        const mayTell =
          tries > 0 && futile < searches && (guessed.confidence ?? 0) > 40 && /[\p{L}\p{N}]{2}/u.test(textOf(guessed));

        const found = mayTell
          ? this.#prove(ink, (form) => this.#fonts.search(form, textOf(guessed), false))
          : undefined;
        keep(key, found ?? guessed);
        if (mayTell && !found) this.#futile.set(`common ${ink.height}`, futile + 1);
        if (found) isNew = true;
        else tries -= mayTell ? 1 : 0.25;
      }
    }
    return done;
  }

  /** Reads what lies on flat colour. */
  async read(
    frame: Frame,
    region: Rect,
    { deadline = performance.now() + pageLimitMs, isWanted }: Limits = {},
  ): Promise<Page> {
    const pages = (!isWanted && this.#pages.get(frame)) || new Map<string, Page>();
    const place = [region.x, region.y, region.width, region.height].join();
    const known = pages.get(place);
    if (known) return known;
    if (performance.now() > deadline) return { grounds: [], arrows: [], phrases: [], rough: [], unread: [region] };
    const { grounds, ...found } = findGrounds(frame, region);
    const [blots, rough] = [found.blots, found.rough.filter((box) => isWanted?.(box) ?? true)];
    if (blots.length > maxBlots) return { grounds: [], arrows: [], phrases: [], rough, unread: [region] };
    const { arrows, letters } = splitArrows(blots);
    const patches = withLostLetters(frame, findPatches(letters, grounds), region)
      .filter(({ box }) => isWanted?.(box) ?? true)
      .map((patch) => {
        const ink = inkOf(frame, patch);
        return { patch, ink, key: keyOf(ink) };
      })
      .filter(({ ink }) => ink.contrast >= 12);
    const readings = await this.#readAll(new Map(patches.map(({ key, ink }) => [key, ink])), deadline);
    const page: Page = { grounds, arrows, phrases: [], rough, unread: [] };
    for (const { patch, ink, key } of patches) {
      const reading = readings.get(key);
      if (reading) page.phrases.push(...phrasesOf(patch, ink, reading));
      else page.unread.push(patch.box);
    }
    if (page.unread.length === 0 && !isWanted) this.#pages.set(frame, pages.set(place, page));
    return page;
  }

  /** Reads a rough area. Gives nothing if that takes too long. */
  async readPicture(frame: Frame, area: Rect, limitMs = pictureLimitMs): Promise<Phrase[] | undefined> {
    if (limitMs <= 0) return undefined;
    const picture = crop(frame, area);
    const key = `${area.width} ${hash('sha1', picture.rgb)}`;
    const reading =
      this.#pictures.get(key) ??
      remember(this.#pictures, keptPictures, key, this.#engine.readPicture(picture, Math.ceil(limitMs)));
    const guesses = await reading;
    return guesses && groupWords(guesses, area);
  }

  /** Takes the time to make sure of a phrase. */
  async confirm({ text: taken, isSure, ink, patch }: Phrase): Promise<Verdict> {
    const reading = ink && this.#readings.get(keyOf(ink));
    const text = reading && !isSure ? textOf(reading) : taken;
    if (isSure || !ink || !reading || reading.twin)
      return { text, isSure, others: reading?.twin ? [reading.twin] : [] };
    const judge = async (): Promise<Verdict> => {
      const { ink: form, hides, hasCaret } = cleaned(ink);
      const guesses = await guessAgain(this.#engine, form);
      const hint = text || (guesses.map(textOf).find(Boolean) ?? '');
      const futile = this.#futile.get(`all ${ink.height}`) ?? 0;
      const search = (each: Ink): Spelling | undefined =>
        futile < 2 ? this.#fonts.search(each, hint, true) : undefined;
      const found = this.#prove(ink, (each) => this.#fonts.read(each) ?? search(each));
      if (!found && hint.length > 3) this.#futile.set(`all ${ink.height}`, futile + 1);
      const isOnePhrase = !found?.words.slice(1).some(({ isApart }) => isApart);
      if (found?.isProven) return { text: textOf(found), isSure: isOnePhrase, others: [] };
      const others = [...new Set([text, ...guesses.map(textOf)])].filter((other) => other !== text);
      // What looks like an underline may be the tail of a g.
      const isAgreed =
        !hides &&
        (form === ink || hasCaret === true) &&
        !isCut(patch) &&
        !found?.twin &&
        others.length === 0 &&
        agreedOn(text, guesses, form);
      if (isAgreed)
        this.#witness ??= new Witness(
          this.#faces.filter(({ isPlain }) => isPlain),
          plainLetters(this.#letters),
        );
      return { text, others, isSure: isAgreed && this.#witness?.confirms(form, text) === true };
    };
    return (reading.verdict ??= judge());
  }
}
