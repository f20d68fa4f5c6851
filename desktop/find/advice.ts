// Targets to write in place of one that finds nothing, or too much. Each is tried, and finds just one thing.
import { hasOtherNumber, likeliest } from '../../base/suggest.ts';
import { withTilde } from '../../protocol/home.ts';
import type { Suggestion } from '../../protocol/matches.ts';
import { matches, sides, type Target, toTarget, whole, type WrittenTarget } from '../../protocol/targets.ts';
import type { Machine } from '../machine.ts';
import { ancestors, descendants, ownText, type Snapshot, type UiNode, type UiWindow } from '../tree/node.ts';
import { describeNode } from '../tree/render.ts';
import { candidatesFor, defined, isUsable, nodesIn, waysTo, wordKeys, wordsBy, wordsOf } from './candidates.ts';
import { Finder } from './finder.ts';
import { lastingTitle } from './identify.ts';
import { columnReader, partOf, rowOf } from './rows.ts';
import { goesByPixels } from './seen.ts';
import { goesByDetail, type Hit, selectNodes, windowsNamed } from './select.ts';
import { isInToolbar, mayMeanToolbar } from './toolbar.ts';

const mostGuesses = 3;
const mostMatches = 5;
/** A guess is offered beside the best one only if it is nearly as good. */
const runnerUp = 0.9;

/** A page's own element has no ref. */
const isSame = (a: UiNode, b: UiNode): boolean =>
  a === b || (a.ref === b.ref && a.box.x === b.box.x && a.box.y === b.box.y);

function asWritten(target: Target): WrittenTarget {
  const { role, css, by, keyColumn, row, column, window, within, nth, ref } = target;
  const texts = Object.entries({
    ...Object.fromEntries(wordKeys.map((key) => [key, target[key]])),
    row,
    keyColumn,
    column,
    window,
  });
  return defined({
    ref,
    role,
    css,
    ...Object.fromEntries(texts.map(([key, given]) => [key, given && wordsOf(given)])),
    ...Object.fromEntries(sides.map((side) => [side, target[side] && asWritten(target[side])])),
    within: within && asWritten(within),
    by,
    nth,
  });
}

/** What says what it is, and what says where. */
function split({ role, name, label, text, description, id, css, nth: _nth, ...place }: WrittenTarget) {
  return { own: defined({ role, name, label, text, description, id, css }), place };
}

/** A target is tried in the tree that its step would read: with `everything`, tooltips name what otherwise has no name. */
type Trees = { plain: Snapshot; detailed: Snapshot };

class Adviser {
  readonly #machine: Machine;
  readonly #finder: Finder;
  readonly #trees: Trees;
  readonly #snapshot: Snapshot;
  readonly #target: Target;

  constructor(machine: Machine, finder: Finder, trees: Trees, target: Target) {
    this.#machine = machine;
    this.#finder = finder;
    this.#trees = trees;
    this.#snapshot = goesByDetail(target) ? trees.detailed : trees.plain;
    this.#target = target;
  }

  async advise(): Promise<Suggestion[]> {
    const { own, place: written } = split(asWritten(this.#target));
    const place = await this.#mended(written);
    const { hits: asGiven } = await this.#search(this.#target);
    // It has come by now, or is only out of reach.
    if (asGiven.length === 1) return [];
    const hits = asGiven.length > 0 ? asGiven : (await this.#search(this.#asStep({ ...own, ...place }))).hits;
    const suggestions: Suggestion[] = [];
    for (const hit of hits.slice(0, mostMatches)) {
      // The library also matches a part of a name, and a suggestion has the whole.
      const [named] = candidatesFor(this.#target, [hit], () => true).filter(({ words }) => isUsable(words));
      const ways = [own, ...(named ? waysTo(named, own) : [])];
      suggestions.push({ title: describeNode(hit.node), target: await this.#unique(hit, ways, place) });
    }
    return hits.length > 0 || own.css ? suggestions : this.#guesses(own, place);
  }

  async #guesses(own: WrittenTarget, place: WrittenTarget): Promise<Suggestion[]> {
    const target = this.#target;
    const { scopes } = await this.#search(toTarget({ window: place.window, within: place.within }));
    const { row, keyColumn, column } = place;
    const inScope = row ? nodesIn(scopes).filter(this.#inRow(scopes, { row, keyColumn, column })) : nodesIn(scopes);
    const near = new Set(inScope.map(({ node }) => node.ref));
    const windows = this.#snapshot.windows.map((window) => ({ node: window, window }));
    // Another row is another record, and a list's driver looks only in its own list.
    const pool =
      row || place.within?.ref
        ? inScope
        : [...(/^(window|dialog)$/.test(own.role ?? '') ? windows : []), ...nodesIn(windows)];
    const candidates = candidatesFor(
      target,
      pool.filter(
        (hit) => (hit.node.inPopup || !target.inPopup) && (mayMeanToolbar(target) || !isInToolbar(this.#machine, hit)),
      ),
      ({ node, window }) => near.has(node.ref) || node === window,
    );
    const wanted = wordKeys.map((key) => own[key]).find(Boolean) ?? '';
    const suggestions: Suggestion[] = [];
    const taken: UiNode[] = [];
    for (const each of candidates.slice(0, 3 * mostGuesses)) {
      const { node, words, score } = each;
      if (score < (candidates[0]?.score ?? 0) * runnerUp || suggestions.length === mostGuesses) break;
      if (taken.some((other) => other.parent === node || node.parent === other)) continue;
      const isOther = hasOtherNumber(wanted, words) || !isUsable(words);
      const found = isOther ? undefined : await this.#unique(each, waysTo(each, own), place);
      if (found) taken.push(node);
      suggestions.push({
        title: describeNode(node.name || node.label ? node : { ...node, name: words }),
        target: found,
      });
    }
    return suggestions;
  }

  #inRow(scopes: Hit[], place: WrittenTarget): (hit: Hit) => boolean {
    const keys = selectNodes(scopes, toTarget({ ...place, column: undefined }), false);
    const members = new Set(keys.flatMap(({ node }) => rowOf(node)).flatMap((cell) => [cell, ...descendants(cell)]));
    return ({ node }) => members.has(node);
  }

  /** The place with its slips corrected. A window or a parent that is like none is left out; a row never is. */
  async #mended(place: WrittenTarget): Promise<WrittenTarget> {
    const { windows } = this.#snapshot;
    const mended = { ...place };
    if (place.window !== undefined && this.#windows(whole(place.window)).length === 0) {
      const titles = windows.flatMap((each) => [lastingTitle(each, this.#snapshot), withTilde(each.name)]);
      [mended.window] = likeliest(place.window, titles);
    }
    for (const key of ['within', ...sides] as const) {
      const other = place[key];
      if (!other || other.ref) continue;
      const own = toTarget({ window: mended.window, ...other });
      if ((await this.#search(own)).hits.length > 0) continue;
      const [{ target: better } = {}] = await new Adviser(this.#machine, this.#finder, this.#trees, own).advise();
      mended[key] = better
        ? defined({ ...better, window: undefined })
        : key === 'within' && !other.row
          ? undefined
          : other;
    }
    const searched = this.#windows(mended.window === undefined ? undefined : whole(mended.window));
    for (const key of ['row', 'column', 'keyColumn'] as const) {
      const given = place[key];
      if (given === undefined) continue;
      const texts = searched.flatMap((window) =>
        Array.from(descendants(window), key === 'row' ? ownText : columnReader(window)),
      );
      if (texts.some((text) => matches(whole(given), text))) continue;
      mended[key] = likeliest(given, texts.filter((text) => text !== undefined).filter(isUsable))[0] ?? given;
    }
    return defined(mended);
  }

  /** What may tell it from its namesakes, sturdiest first. */
  #marksOf({ node, window }: Hit): WrittenTarget[] {
    const first = (each: UiNode, key: (typeof wordKeys)[number]): string | undefined =>
      wordsBy(each, key).find(isUsable);
    const isInRow = [node, ...ancestors(node)].some(({ role, slot }) => slot ?? /^(row|listitem)$/.test(role));
    const rows = rowOf(node)
      .flatMap((cell) => [cell, ...descendants(cell)])
      .filter((each) => each !== node && each.view && !each.editable && !/^(button|link|columnheader)$/.test(each.role))
      // A record's key is most often its first column, which need not be first in the tree.
      .sort((a, b) => a.box.x - b.box.x)
      .flatMap((each) => first(each, 'text') ?? [])
      .slice(0, 3)
      .map((row) => ({ row }));
    const parents = ancestors(node)
      .filter((parent) => parent !== window && !/^(row|cell)$/.test(parent.role))
      .map((parent) => ({ within: defined({ role: parent.role, name: first(parent, 'name') }) }))
      .toArray();
    const column = columnReader(window)(node);
    return [
      { window: lastingTitle(window, this.#snapshot) },
      { role: node.role, name: first(node, 'name') },
      ...(isInRow ? [...rows, ...rows.map((row) => ({ ...row, column }))] : []),
      ...parents.filter(({ within }) => within.name),
      { description: first(node, 'description') },
      { id: first(node, 'id') },
      ...parents.filter(({ within }) => !within.name),
      ...(isInRow ? [] : rows),
    ].map(defined);
  }

  /** The shortest of the ways that finds it and nothing else, if need be with a mark or its place in the order. */
  async #unique(hit: Hit, ways: WrittenTarget[], place: WrittenTarget): Promise<WrittenTarget | undefined> {
    const meant = partOf(hit.node, this.#target, hit.window);
    const title = lastingTitle(hit.window, this.#snapshot);
    const elsewhere = defined({ ...place, window: place.window && title });
    const places = [
      place,
      elsewhere,
      ...(place.within?.ref || place.within?.row ? [] : [defined({ ...elsewhere, within: undefined })]),
    ];
    const crowded: { target: WrittenTarget; at: number }[] = [];
    const tried = new Set<string>();
    const isOnly = async (target: WrittenTarget): Promise<boolean> => {
      if (tried.has(JSON.stringify(target))) return false;
      tried.add(JSON.stringify(target));
      const { hits } = await this.#search(this.#asStep(target));
      const at = hits.findIndex(({ node }) => isSame(node, meant) || (node.parent && isSame(node.parent, meant)));
      if (at >= 0) crowded.push({ target, at });
      return at === 0 && hits.length === 1;
    };
    for (const target of places.flatMap((where) => ways.map((way) => ({ ...way, ...where }))))
      if (await isOnly(target)) return target;
    const [widest] = crowded;
    if (!widest) return undefined;
    for (const mark of this.#marksOf(hit)) {
      // A mark narrows the author's place, and never replaces it.
      if ((['row', 'within'] as const).some((key) => mark[key] && widest.target[key])) continue;
      const { own, place: where } = split({ ...widest.target, ...mark });
      const target = defined({ role: own.role, ...own, ...(own.text === own.name && { text: undefined }), ...where });
      if (await isOnly(target)) return target;
    }
    return { ...widest.target, nth: widest.at };
  }

  /** As the same step would look for it. */
  #asStep(written: WrittenTarget): Target {
    const { text, part, inPopup, under } = this.#target;
    const mode = text && 'mode' in text && text.mode === 'words' ? 'words' : 'whole';
    return { ...toTarget(written, mode), part, inPopup, under };
  }

  #windows(title: Target['window']): UiWindow[] {
    return windowsNamed(this.#snapshot.windows, ({ name }) => name, title);
  }

  #search(target: Target): ReturnType<Finder['search']> {
    const snapshot = goesByDetail(target) ? this.#trees.detailed : this.#trees.plain;
    const windows = windowsNamed(snapshot.windows, ({ name }) => name, target.window ?? target.within?.window);
    return this.#finder.search(target, snapshot, windows);
  }
}

const isBeyondAdvice = (target: Target): boolean =>
  Boolean(target.at ?? target.image ?? target.pageRef ?? target.content) ||
  [target.within, ...sides.map((side) => target[side])].some((other) => other && isBeyondAdvice(other));

export async function advise(machine: Machine, target: Target): Promise<Suggestion[]> {
  if (target.ref || isBeyondAdvice(target)) return [];
  const reader = await machine.tree();
  const read = (everything: boolean): Promise<Snapshot> =>
    reader.snapshot({ offscreen: true, everything, read: (all) => (goesByPixels(target) ? [] : all) });
  const [detailed, plain] = [await read(true), await read(false)];
  const nodesOf = ({ windows }: Snapshot): UiNode[] => windows.flatMap((window) => [...descendants(window)]);
  const details = new Map(
    nodesOf(detailed).map(({ ref, description, accessibleId }) => [ref, { description, accessibleId }]),
  );
  for (const node of nodesOf(plain)) Object.assign(node, details.get(node.ref));
  const finder = new Finder(machine);
  await finder.reveal(
    plain.windows.filter(({ tree, active }) => tree === 'none' && active),
    plain,
  );
  return new Adviser(machine, finder, { plain, detailed }, target).advise();
}
