// Brings a flow that is under way up to date with its file. The steps that are as they were stay the same objects, in
// the same lists, so loops go on with their pass and checks keep what they saw before the input.
import { isDeepStrictEqual } from 'node:util';
import { diffArrays } from 'diff';
import type { Flow, Step } from '../parse.ts';
import { InvalidFlow, problemAt } from '../source.ts';
import type { Variables } from '../variables.ts';

/** A list of steps that is under way. `index` is that of its step which runs, has failed or comes next. */
export type Frame = { steps: Step[]; index: number; variables: Variables };

/** With `isUnsure`, a person should see where the flow now stands before anything runs. */
export type Grafted = { hasChanged: boolean; isUnsure: boolean; notes: string[] };

/** What a run takes from the file only at its start. */
const headKeys = ['secrets', 'files', 'needs', 'keep', 'outputs', 'otherDialogs', 'whenever'];

/** Without the steps below it. */
const textOf = ({ kind, args }: Step): string => JSON.stringify([kind, args]);
const headOf = ({ source }: Flow, key: string): unknown => Reflect.get(source.data as object, key);

/** For each old step, where it is among the new ones, unless it was changed or removed. */
function placesAmong(old: Step[], fresh: Step[]): (number | undefined)[] {
  let at = 0;
  return diffArrays(old.map(textOf), fresh.map(textOf)).flatMap(({ added, removed, value }) => {
    const places = value.map(() => (removed ? undefined : at++));
    return added ? [] : places;
  });
}

class Graft implements Grafted {
  hasChanged = false;
  isUnsure = false;
  readonly notes: string[] = [];
  /** Nothing is changed until all is known to fit. */
  readonly changes: (() => void)[] = [];
  readonly #frames: Frame[];

  constructor(frames: Frame[]) {
    this.#frames = frames;
  }

  /** With `hasRun`, the flow is past all of this list. */
  list(old: Step[], fresh: Step[], hasRun: boolean): void {
    const places = placesAmong(old, fresh);
    const frame = this.#frames.find(({ steps }) => steps === old);
    const isSame = old.length === fresh.length && places.every((place, index) => place === index);
    this.hasChanged ||= !isSame;
    if (frame) this.#move(frame, places, fresh);
    else if (hasRun && !isSame) this.#noteEarlierChange();
    const merged = [...fresh];
    for (const [index, step] of old.entries()) {
      const place = places[index];
      const twin = place === undefined ? undefined : fresh[place];
      if (place === undefined || !twin) continue;
      merged[place] = step;
      this.#step(step, twin, frame ? index < frame.index : hasRun);
    }
    this.changes.push(() => void old.splice(0, old.length, ...merged));
  }

  #step(step: Step, twin: Step, hasRun: boolean): void {
    const keys = new Set(Object.keys({ ...step.bodies, ...twin.bodies }));
    const bodies = Object.fromEntries(Array.from(keys, (key) => [key, step.bodies?.[key] ?? []]));
    for (const [key, body] of Object.entries(bodies)) this.list(body, twin.bodies?.[key] ?? [], hasRun);
    if (step.fragment && twin.fragment) {
      this.list(step.fragment.steps, twin.fragment.steps, hasRun);
      this.head(step.fragment, twin.fragment);
    }
    this.changes.push(() => void Object.assign(step, { place: twin.place }, step.bodies && { bodies }));
  }

  head(old: Flow, fresh: Flow): void {
    for (const key of headKeys.filter((each) => !isDeepStrictEqual(headOf(old, each), headOf(fresh, each))))
      this.#noteChange(`The change to ${key} takes full effect only in the next run.`);
    const outermost = this.#frames.findIndex(({ steps }) => steps[0]?.place.file === old.file);
    const scopes = this.#frames.slice(outermost === -1 ? Infinity : outermost).map(({ variables }) => variables);
    for (const [name, value] of Object.entries(fresh.vars)) {
      if (old.vars[name] === value) continue;
      this.hasChanged = true;
      if (scopes.some((scope) => scope.has(name))) this.#noteChange(`${name} keeps its value until the next run.`);
      else this.changes.push(() => scopes.forEach((scope) => void scope.set(name, value)));
    }
    this.changes.push(() => void Object.assign(old, { vars: fresh.vars, source: fresh.source }));
  }

  /** The flow goes on behind the last step that has run, so a step that is put in just above the next one runs too. */
  #move(frame: Frame, places: (number | undefined)[], fresh: Step[]): void {
    const { steps, index } = frame;
    const [current, place] = [steps[index], places[index]];
    const isInnermost = frame === this.#frames.at(-1);
    if (!isInnermost && current && place === undefined) {
      const why = `This ${current.kind} step is under way, so it cannot be changed, moved or removed now. Undo that edit, or stop and run again.`;
      throw new InvalidFlow([problemAt(current.place, why)]);
    }
    const anchor = places.slice(0, index).findLastIndex((each) => each !== undefined);
    // The steps that have run and were changed since are taken to be as many as they were.
    const guess = (places[anchor] ?? -1) + index - anchor;
    const ceiling = places.slice(index).find((each) => each !== undefined) ?? fresh.length;
    const next = isInnermost ? Math.min(guess, ceiling) : (place ?? 0);
    if (next !== index || places.slice(0, index).some((each, at) => each !== at)) this.#noteEarlierChange();
    this.changes.push(() => void (frame.index = next));
  }

  #noteEarlierChange(): void {
    this.isUnsure = true;
    this.#noteChange('Steps above this one have changed. They do not run now, unless you go back to them.');
  }

  #noteChange(note: string): void {
    this.hasChanged = true;
    if (!this.notes.includes(note)) this.notes.push(note);
  }
}

/** `frames` are outermost first. If the change cannot be taken over, it throws `InvalidFlow`, and the flow is as it was. */
export function graft(flow: Flow, fresh: Flow, frames: Frame[]): Grafted {
  const plan = new Graft(frames);
  const order = ['before', 'steps', 'after', 'whenever'] as const;
  const reached = order.findIndex((section) => flow[section] === frames[0]?.steps);
  for (const [index, section] of order.entries()) plan.list(flow[section], fresh[section], index < reached);
  plan.head(flow, fresh);
  for (const change of plan.changes) change();
  return plan;
}
