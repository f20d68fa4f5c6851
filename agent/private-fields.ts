// What a person has typed during a takeover is not recorded, also when it still stands in its field afterwards.
import { tidy } from '../base/text.ts';
import type { ControlFacts, InputContext } from '../protocol/context.ts';
import type { ShownText } from '../protocol/shown.ts';

const isField = ({ editable, inList }: ShownText): boolean => editable === true && !inList;

export class PrivateFields {
  readonly #refs = new Set<string>();
  #earlier: ShownText[] = [];
  #epoch: number | undefined;

  /** Call it for each screen that the model is shown. `epoch` counts takeovers. */
  begin(epoch: number): void {
    this.#epoch ??= epoch;
  }

  /** The context without the texts of the fields that a takeover has changed. */
  without(context: InputContext, epoch: number | undefined): InputContext {
    const { shown = [], focus, points } = context;
    const isChanged = ({ ref, text }: ShownText): boolean =>
      text !== '' && !this.#earlier.some((old) => old.ref === ref && old.text === text);
    if (epoch !== this.#epoch) for (const { ref } of shown.filter(isField).filter(isChanged)) this.#refs.add(ref);
    [this.#earlier, this.#epoch] = [shown, epoch];
    const texts = shown.flatMap(({ ref, text }) => (this.#refs.has(ref) ? tidy(text) : []));
    if (texts.length === 0) return context;
    const withoutKeys = ({ inRow, ...control }: ControlFacts): ControlFacts => ({
      ...control,
      inRow: inRow && { ...inRow, byKey: inRow.byKey.filter(({ key }) => !texts.includes(tidy(key))) },
    });
    return {
      ...context,
      shown: shown.filter(({ ref }) => !this.#refs.has(ref)),
      focus: focus && withoutKeys(focus),
      points: points.map((each) => ('on' in each ? each : withoutKeys(each))),
    };
  }
}
