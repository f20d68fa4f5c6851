// Finds where the model's way through a row meets the flow's again. Only input counts, as each has checks of its own.
import type { Step } from '../parse.ts';
import { asksApp } from '../readings.ts';
import { kindOf } from '../step-kinds.ts';
import { deedOf } from './sketch.ts';

export const isMove = (step: Step): boolean => asksApp(step) || kindOf(step).effect === 'command';

/** From the model's move number `own` on, it did what the flow does from `rest[skipped]` on. */
export type Meeting = { own: number; skipped: number };

type Course = {
  /** The flow's steps from the failed one to the end of its list, and those that follow that list. */
  rest: Step[];
  outer: Step[];
  whenever: Step[];
};

export function meetingOf(moves: Step[], { rest, outer, whenever }: Course): Meeting | undefined {
  const deeds = moves.map(deedOf);
  const handlers = whenever.map(({ bodies }) => (bodies?.then ?? []).filter(isMove).map(deedOf));
  // The model also deals with what the flow would leave to whenever.
  const pastHandlers = (at: number): number[] => [
    at,
    ...handlers
      .filter((each) => each.length > 0 && each.every((deed, index) => deeds[at + index] === deed))
      .flatMap((each) => pastHandlers(at + each.length)),
  ];
  /** How far into the model's moves these steps can lead, by any of their branches. */
  const ends = (steps: Step[], starts: number[]): number[] =>
    steps.reduce((places, step) => {
      const { bodies = {}, fragment } = step;
      if (step.kind === 'if')
        return [...new Set([bodies.then ?? [], bodies.else ?? []].flatMap((body) => ends(body, places)))];
      if (fragment ?? step.bodies) return [];
      if (!isMove(step)) return places;
      return places.filter((at) => deeds[at] === deedOf(step)).flatMap((at) => pastHandlers(at + 1));
    }, starts);
  const entries = [...rest.flatMap((step, at) => (isMove(step) || step.bodies ? at : [])), rest.length];
  for (let own = 0; own <= moves.length; own++) {
    const skipped = entries.find((at) => ends([...rest.slice(at), ...outer], [own]).includes(moves.length));
    if (skipped !== undefined) return { own, skipped };
  }
  return undefined;
}
